#include "base/disk.h"

#include "platform.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

const char *disk_error_text(int code) { return strerror(code); }

static bool take_facts(const struct stat *about, file_facts *facts) {
    *facts = (file_facts){.is_file = S_ISREG(about->st_mode),
                          .is_folder = S_ISDIR(about->st_mode),
                          .size = (uint64_t)about->st_size,
                          .volume = about->st_dev,
                          .number = about->st_ino,
                          .number_is_lasting = true,
                          .written_seconds = about->st_mtim.tv_sec,
                          .written_nanoseconds = (uint32_t)about->st_mtim.tv_nsec};
    return true;
}

bool disk_facts(const char *name, file_facts *facts) {
    struct stat about;
    return stat(name, &about) == 0 && take_facts(&about, facts);
}

bool disk_link_facts(const char *name, file_facts *facts) {
    struct stat about;
    return lstat(name, &about) == 0 && take_facts(&about, facts);
}

bool disk_open_facts(descriptor file, file_facts *facts) {
    struct stat about;
    return fstat(file, &about) == 0 && take_facts(&about, facts);
}

descriptor disk_open(const char *name, open_mode mode) {
    static const int FLAGS[] = {[OPEN_TO_READ] = O_RDONLY,
                                [OPEN_TO_UPDATE] = O_RDWR | O_NOFOLLOW | O_NONBLOCK,
                                [OPEN_OR_CREATE] = O_RDWR | O_CREAT | O_NOFOLLOW,
                                [OPEN_NEW] = O_RDWR | O_CREAT | O_EXCL,
                                [OPEN_TO_APPEND] = O_WRONLY | O_APPEND | O_CREAT};
    return open(name, FLAGS[mode] | O_CLOEXEC, 0666);
}

bool disk_close(descriptor file) { return close(file) == 0; }

bool disk_read(descriptor file, uint64_t offset, void *data, size_t size, size_t *count) {
    const ssize_t got = pread(file, data, size, (off_t)offset);
    *count = got > 0 ? (size_t)got : 0;
    return got >= 0;
}

bool disk_write(descriptor file, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = write(file, (const char *)data + done, size - done);
        if (count < 0) return false;
        done += (size_t)count;
    }
    return true;
}

bool disk_truncate(descriptor file, uint64_t size) { return ftruncate(file, (off_t)size) == 0; }

bool disk_sync(descriptor file) { return fsync(file) == 0; }

/* FAT has no permissions to keep. */
bool disk_copy_permissions(descriptor file, const char *model) {
    struct stat old;
    return stat(model, &old) != 0 || fchmod(file, old.st_mode & 0777) == 0 || errno == EPERM ||
           errno == ENOTSUP || errno == ENOSYS;
}

hold_outcome disk_hold(descriptor file) {
    if (fcntl(file, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0) return HOLD_TAKEN;
    return errno == EAGAIN || errno == EACCES ? HOLD_BUSY : HOLD_FAILED;
}

bool disk_is_held(descriptor file) {
    struct flock holder = {.l_type = F_RDLCK};
    return fcntl(file, F_OFD_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
}

bool disk_append_unsynced(const char *name, const char *text) {
    FILE *file = fopen(name, "ae");
    if (!file) return false;
    const bool is_written = fputs(text, file) >= 0;
    return fclose(file) == 0 && is_written;
}

bool disk_may_update(const char *file) { return access(file, R_OK | W_OK) == 0; }
bool disk_rename(const char *from, const char *to) { return rename(from, to) == 0; }
bool disk_remove(const char *file) { return unlink(file) == 0; }
bool disk_follow_links(const char *name, char *target) { return realpath(name, target) != NULL; }
bool disk_is_absolute(const char *name) { return name[0] == '/'; }

bool disk_current_folder(char *folder) { return getcwd(folder, LONGEST_PATH) != NULL; }

bool disk_create_folder(const char *folder) { return mkdir(folder, 0777) == 0; }
bool disk_remove_folder(const char *folder) { return rmdir(folder) == 0; }
bool disk_enter_folder(const char *folder) { return chdir(folder) == 0; }

bool disk_may_write_in(const char *folder) {
    file_facts about;
    if (!disk_facts(folder, &about)) return false;
    if (!about.is_folder) errno = ENOTDIR;
    return about.is_folder && access(folder, W_OK | X_OK) == 0;
}

bool disk_sync_folder(const char *folder) {
    const int opened = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (opened < 0) return false;
    const bool is_synced = fsync(opened) == 0;
    const int cause = errno;
    close(opened);
    errno = cause;
    return is_synced;
}

bool disk_list(const char *folder, void (*take)(void *context, const char *name), void *context) {
    DIR *entries = opendir(folder);
    if (!entries) return false;
    for (const struct dirent *entry = NULL; errno = 0, (entry = readdir(entries));)
        take(context, entry->d_name);
    const int cause = errno;
    closedir(entries);
    errno = cause;
    return cause == 0;
}

bool disk_find_space(const char *folder, disk_space *space) {
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0) return false;
    *space =
        (disk_space){(uint64_t)disk.f_bavail * disk.f_frsize, disk.f_frsize ? disk.f_frsize : 1};
    return true;
}
