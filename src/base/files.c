#include "base/files.h"

#include "base/descriptor.h"
#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_DRAFTS = 4096 };

bool file_exists(const char *name) { return access(name, F_OK) == 0; }

bool file_is_missing(const char *name) { return !file_exists(name) && errno == ENOENT; }

uint64_t file_version(const char *file) {
    struct stat about;
    if (stat(file, &about) != 0) return 0;
    const uint64_t facts[] = {(uint64_t)about.st_mtim.tv_sec, (uint64_t)about.st_mtim.tv_nsec,
                              about.st_ino, (uint64_t)about.st_size};
    uint64_t version = 0;
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        version = (version + facts[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return version | 1;
}

double file_time(const char *file) {
    struct stat about;
    if (stat(file, &about) != 0) return 0;
    return (double)about.st_mtim.tv_sec + (double)about.st_mtim.tv_nsec * 1e-9;
}

bool file_size(const char *file, uint64_t *size, failure *why) {
    struct stat about;
    if (stat(file, &about) != 0) return fail_errno(why, "cannot read %s", file);
    if (!S_ISREG(about.st_mode)) return fail_input(why, "%s is not a regular file", file);
    *size = (uint64_t)about.st_size;
    return true;
}

bool file_read_part(const char *file, uint64_t offset, size_t size, bytes *contents, failure *why) {
    *contents = (bytes){0};
    const int descriptor = open(file, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return fail_errno(why, "cannot read %s", file);
    bytes got = {allocate(size + 1, 1), 0};
    ssize_t count = 1;
    while (got.size < size && count > 0) {
        count = pread(descriptor, got.data + got.size, size - got.size, (off_t)(offset + got.size));
        if (count > 0) got.size += (size_t)count;
    }
    if (count < 0) {
        fail_errno(why, "cannot read %s", file);
        free(got.data);
    } else {
        *contents = got;
    }
    close(descriptor);
    return count >= 0;
}

bool file_read(const char *file, size_t limit, bytes *contents, failure *why) {
    *contents = (bytes){0};
    uint64_t size = 0;
    if (!file_size(file, &size, why)) return false;
    /* Asking for more than there was shows whether the file was replaced by a longer one. */
    for (; size <= limit; size = 2 * size + 1) {
        if (!file_read_part(file, 0, size + 1, contents, why)) return false;
        if (contents->size <= size) return true;
        free(contents->data);
        *contents = (bytes){0};
    }
    return fail_input(why, "%s is larger than the limit of %zu bytes", file, limit);
}

bool file_read_text(const char *file, size_t limit, bytes *contents, size_t *start, failure *why) {
    if (!file_read(file, limit, contents, why)) return false;
    *start = byte_order_marks((const char *)contents->data);
    const char *text = (const char *)contents->data;
    if (strncmp(text, "\xff\xfe", 2) != 0 && strncmp(text, "\xfe\xff", 2) != 0) return true;
    free(contents->data);
    *contents = (bytes){0};
    return fail_input(why, "%s is UTF-16; save it as UTF-8", file);
}

/* Creates the first of .cllucas-0.tmp, .cllucas-1.tmp ... that no living writer holds. So the
 * draft of a process that was killed goes with the next write in its folder. */
static int open_draft(const char *folder, path *draft) {
    for (unsigned number = 0; number < MOST_DRAFTS; number++) {
        *draft = path_of("%s/.cllucas-%u.tmp", folder, number);
        const int old = open(draft->text, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (old >= 0) {
            if (descriptor_hold(old) == HOLD_TAKEN && descriptor_has_name(old, draft->text))
                unlink(draft->text); /* if this fails, the next number is taken */
            close(old);
        }
        const int descriptor = open(draft->text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor < 0 && errno == EEXIST) continue;
        if (descriptor < 0) return -1;
        /* Where there are no locks, nobody takes a draft away either. */
        if (descriptor_hold(descriptor) != HOLD_BUSY &&
            descriptor_has_name(descriptor, draft->text))
            return descriptor;
        close(descriptor);
    }
    return -1;
}

typedef struct {
    const char *file;
    const char *model;   /* whose permissions it gets */
    const char *staging; /* or NULL */
    bool synced;
} destination;

static bool write_whole(destination to, const bytes_view *parts, size_t count, failure *why) {
    const path folder = path_folder(to.file);
    path draft;
    const int descriptor = open_draft(to.staging ? to.staging : folder.text, &draft);
    if (descriptor < 0) return fail_errno(why, "cannot write %s", to.model);

    struct stat old;
    /* FAT has no permissions to keep. */
    bool written = stat(to.model, &old) != 0 || fchmod(descriptor, old.st_mode & 0777) == 0 ||
                   errno == EPERM || errno == ENOTSUP || errno == ENOSYS;
    for (size_t i = 0; written && i < count; i++)
        written = descriptor_write(descriptor, parts[i].data, parts[i].size);
    written =
        (written && (!to.synced || fsync(descriptor) == 0) && rename(draft.text, to.file) == 0) ||
        fail_errno(why, "cannot write %s", to.model);
    if (!written) unlink(draft.text);
    if (close(descriptor) != 0 && written) written = fail_errno(why, "cannot write %s", to.model);
    return written;
}

bool file_replace(const char *file, const char *staging, const bytes_view *parts, size_t count,
                  failure *why) {
    return write_whole((destination){file, file, staging, true}, parts, count, why) &&
           folder_sync(path_folder(file).text, why);
}

bool file_replace_unsynced(const char *file, bytes_view contents, failure *why) {
    return write_whole((destination){file, file, NULL, false}, &contents, 1, why);
}

bool file_write_like(const char *file, const char *model, bytes_view contents, failure *why) {
    return write_whole((destination){file, model, NULL, true}, &contents, 1, why);
}

bool file_check_writable(const char *file, failure *why) {
    if (!folder_check_writable(path_folder(file).text, why))
        return fail(why, "cannot write %s: %s", file, why->text);
    if (file_is_missing(file)) return true;
    return file_size(file, &(uint64_t){0}, why) &&
           (access(file, R_OK | W_OK) == 0 || fail_errno(why, "cannot write %s", file));
}

bool file_append(const char *file, bytes_view contents, failure *why) {
    const int descriptor = open(file, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) return fail_errno(why, "cannot write %s", file);
    const off_t old_size = lseek(descriptor, 0, SEEK_END);
    bool written = (old_size >= 0 && descriptor_write(descriptor, contents.data, contents.size) &&
                    fsync(descriptor) == 0) ||
                   fail_errno(why, "cannot write %s", file);
    if (!written && old_size >= 0 && ftruncate(descriptor, old_size) != 0)
        fail_errno(why, "%s, nor remove its unfinished end", why->text);
    if (close(descriptor) != 0 && written) written = fail_errno(why, "cannot write %s", file);
    return written && (old_size > 0 || folder_sync(path_folder(file).text, why));
}

bool file_append_line(const char *file, const char *line, failure *why) {
    uint64_t size = 0;
    bytes last = {0};
    if (file_exists(file) && !file_size(file, &size, why)) return false;
    if (size > 0 && !file_read_part(file, size - 1, 1, &last, why)) return false;

    text_builder added = {0};
    text_add(&added, "%s%s\n", last.size > 0 && last.data[0] != '\n' ? "\n" : "", line);
    char *text = text_end(&added);
    const bool appended = file_append(file, (bytes_view){text, added.size}, why);
    free(text);
    free(last.data);
    return appended;
}

bool file_rename(const char *from, const char *to, failure *why) {
    if (rename(from, to) != 0) return fail_errno(why, "cannot rename %s to %s", from, to);
    return folder_sync(path_folder(to).text, why);
}

bool file_move(const char *from, const char *to, failure *why) {
    if (rename(from, to) == 0) return folder_sync(path_folder(to).text, why);
    if (errno != EXDEV) return fail_errno(why, "cannot rename %s to %s", from, to);
    bytes contents;
    const bool moved =
        file_read(from, SIZE_MAX / 2, &contents, why) &&
        file_replace(to, NULL, &(bytes_view){contents.data, contents.size}, 1, why) &&
        file_remove(from, why);
    free(contents.data);
    return moved;
}

bool file_remove(const char *file, failure *why) {
    return unlink(file) == 0 || errno == ENOENT || fail_errno(why, "cannot remove %s", file);
}
