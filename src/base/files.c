#include "base/files.h"

#include "base/host.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

path path_of(const char *format, ...) {
    path result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

path path_folder(const char *file) {
    const char *slash = strrchr(file, '/');
    if (!slash) return path_of(".");
    return path_of("%.*s", slash == file ? 1 : (int)(slash - file), file);
}

bool path_absolute(const char *name, path *absolute, failure *why) {
    path current = {""};
    if (name[0] != '/' && !getcwd(current.text, sizeof current.text))
        return fail_errno(why, "cannot find the current folder");
    *absolute = path_of("%s%s%s", current.text, name[0] == '/' ? "" : "/", name);
    return true;
}

static path path_followed(const char *name) {
    path target;
    return realpath(name, target.text) ? target : path_of("%s", name);
}

bool file_exists(const char *name) { return access(name, F_OK) == 0; }

uint64_t file_version(const char *file) {
    struct stat about;
    if (stat(file, &about) != 0) return 0;
    return (uint64_t)about.st_ctim.tv_sec * 1000000000 + (uint64_t)about.st_ctim.tv_nsec +
           about.st_ino + (uint64_t)about.st_size;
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
    static const char MARK[] = "\xef\xbb\xbf";
    if (!file_read(file, limit, contents, why)) return false;
    *start = strncmp((const char *)contents->data, MARK, strlen(MARK)) == 0 ? strlen(MARK) : 0;
    const char *text = (const char *)contents->data;
    if (strncmp(text, "\xff\xfe", 2) != 0 && strncmp(text, "\xfe\xff", 2) != 0) return true;
    free(contents->data);
    *contents = (bytes){0};
    return fail_input(why, "%s is UTF-16; save it as UTF-8", file);
}

static bool write_all(int descriptor, bytes_view part) {
    for (size_t done = 0; done < part.size;) {
        const ssize_t count =
            write(descriptor, (const uint8_t *)part.data + done, part.size - done);
        if (count < 0) return false;
        done += (size_t)count;
    }
    return true;
}

/* Makes a change of name durable. Some network file systems have no need to, and say EINVAL. */
static bool sync_folder_of(const char *file, failure *why) {
    const path folder = path_folder(file);
    const int descriptor = open(folder.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return fail_errno(why, "cannot open the folder %s", folder.text);
    const bool synced = fsync(descriptor) == 0 || errno == EINVAL ||
                        fail_errno(why, "cannot sync the folder %s", folder.text);
    close(descriptor);
    return synced;
}

static path draft_name(const char *file, const char *staging) {
    return path_of("%s/.cllucas-%016" PRIx64 ".tmp", staging ? staging : path_folder(file).text,
                   host_random());
}

/* Writes what is to become `file`, with that file's permissions. */
static bool write_draft(const char *draft, const char *file, const bytes_view *parts, size_t count,
                        bool synced, failure *why) {
    const int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0) return fail_errno(why, "cannot write %s", file);

    struct stat old;
    bool written = stat(file, &old) != 0 || fchmod(descriptor, old.st_mode & 0777) == 0;
    for (size_t i = 0; written && i < count; i++) written = write_all(descriptor, parts[i]);
    written = (written && (!synced || fsync(descriptor) == 0)) ||
              fail_errno(why, "cannot write %s", file);
    if (close(descriptor) != 0 && written) written = fail_errno(why, "cannot write %s", file);
    if (!written) unlink(draft);
    return written;
}

static bool adopt_draft(const char *draft, const char *file, failure *why) {
    if (rename(draft, file) == 0) return true;
    fail_errno(why, "cannot write %s", file);
    unlink(draft);
    return false;
}

bool file_replace(const char *file, const char *staging, const bytes_view *parts, size_t count,
                  failure *why) {
    const path draft = draft_name(file, staging);
    return write_draft(draft.text, file, parts, count, true, why) &&
           adopt_draft(draft.text, file, why) && sync_folder_of(file, why);
}

bool file_replace_unsynced(const char *file, bytes_view contents, failure *why) {
    const path draft = draft_name(file, NULL);
    return write_draft(draft.text, file, &contents, 1, false, why) &&
           adopt_draft(draft.text, file, why);
}

update_outcome file_update(const char *file, uint64_t version, bytes_view contents, failure *why) {
    const path target = path_followed(file), draft = draft_name(target.text, NULL);
    if (!write_draft(draft.text, target.text, &contents, 1, true, why)) return FILE_UPDATE_FAILED;
    if (file_version(file) != version) {
        unlink(draft.text);
        return FILE_CHANGED_MEANWHILE;
    }
    const bool updated =
        adopt_draft(draft.text, target.text, why) && sync_folder_of(target.text, why);
    return updated ? FILE_UPDATED : FILE_UPDATE_FAILED;
}

bool file_append(const char *file, bytes_view contents, failure *why) {
    const int descriptor = open(file, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) return fail_errno(why, "cannot write %s", file);
    const off_t old_size = lseek(descriptor, 0, SEEK_END);
    bool written = (old_size >= 0 && write_all(descriptor, contents) && fsync(descriptor) == 0) ||
                   fail_errno(why, "cannot write %s", file);
    if (!written && old_size >= 0 && ftruncate(descriptor, old_size) != 0)
        fail_errno(why, "%s, nor remove its unfinished end", why->text);
    if (close(descriptor) != 0 && written) written = fail_errno(why, "cannot write %s", file);
    return written && (old_size > 0 || sync_folder_of(file, why));
}

bool file_append_line(const char *file, const char *line, failure *why) {
    uint64_t size = 0;
    bytes last = {0};
    if (file_exists(file) && !file_size(file, &size, why)) return false;
    if (size > 0 && !file_read_part(file, size - 1, 1, &last, why)) return false;

    text_builder added;
    text_begin(&added);
    fprintf(added.stream, "%s%s\n", last.size > 0 && last.data[0] != '\n' ? "\n" : "", line);
    char *text = text_end(&added);
    const bool appended = file_append(file, (bytes_view){text, added.size}, why);
    free(text);
    free(last.data);
    return appended;
}

bool file_rename(const char *from, const char *to, failure *why) {
    if (rename(from, to) != 0) return fail_errno(why, "cannot rename %s to %s", from, to);
    return sync_folder_of(to, why);
}

bool file_remove(const char *file, failure *why) {
    return unlink(file) == 0 || errno == ENOENT || fail_errno(why, "cannot remove %s", file);
}

bool folder_create(const char *folder, failure *why) {
    path part = path_of("%s", folder);
    for (size_t end = 1; end <= strlen(folder) && end < sizeof part.text; end++) {
        if (folder[end] != '/' && folder[end] != '\0') continue;
        part.text[end] = '\0';
        if (!file_exists(part.text)) {
            if (mkdir(part.text, 0777) != 0 && errno != EEXIST)
                return fail_errno(why, "cannot create the folder %s", part.text);
            if (!sync_folder_of(part.text, why)) return false;
        }
        part.text[end] = folder[end];
    }
    return true;
}

bool folder_enter(const char *folder, failure *why) {
    return chdir(folder) == 0 || fail_errno(why, "cannot use the folder %s", folder);
}

bool folder_remove_all(const char *folder, failure *why) {
    listing files;
    bool removed = folder_list(folder, "*", &files, why);
    for (size_t i = 0; removed && i < files.count; i++)
        removed = file_remove(path_of("%s/%s", folder, files.names[i]).text, why);
    listing_free(&files);
    return removed && (rmdir(folder) == 0 || errno == ENOENT ||
                       fail_errno(why, "cannot remove the folder %s", folder));
}

void folder_remove_if_empty(const char *folder) { rmdir(folder); }

bool folder_free_space(const char *folder, uint64_t *free_bytes, failure *why) {
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0)
        return fail_errno(why, "cannot find the free space in %s", folder);
    *free_bytes = (uint64_t)disk.f_bavail * disk.f_frsize;
    return true;
}

bool folder_list(const char *folder, const char *pattern, listing *found, failure *why) {
    *found = (listing){0};
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, versionsort);
    if (count < 0)
        return errno == ENOENT || errno == ENOTDIR ||
               fail_errno(why, "cannot read the folder %s", folder);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && fnmatch(pattern, name, 0) == 0)
            listing_add(found, name);
        free(entries[i]);
    }
    free(entries);
    return true;
}

void listing_add(listing *list, const char *name) {
    list->names = grow(list->names, list->count, sizeof *list->names);
    list->names[list->count++] = must_have(strdup(name));
}

void listing_free(listing *found) {
    for (size_t i = 0; i < found->count; i++) free(found->names[i]);
    free(found->names);
    *found = (listing){0};
}
