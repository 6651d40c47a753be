/* Files that survive a kill, a power cut and a full disk. */
#ifndef CLLUCAS_BASE_FILES_H
#define CLLUCAS_BASE_FILES_H

#include "base/failure.h"

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

/* One longer than the system allows, so that a name that was cut short is refused when used. */
typedef struct {
    char text[PATH_MAX + 1];
} path;

path path_of(const char *format, ...) PRINTF_LIKE(1);
path path_folder(const char *file);
bool path_absolute(const char *name, path *absolute, failure *why);

typedef struct {
    const void *data;
    size_t size;
} bytes_view;

/* Owned bytes, followed by a NUL that `size` does not count. The caller frees `data`. */
typedef struct {
    uint8_t *data;
    size_t size;
} bytes;

bool file_exists(const char *name);
uint64_t file_version(const char *file); /* changes with every write; 0 if there is no file */
bool file_size(const char *file, uint64_t *size, failure *why);

/* A file of more than `limit` bytes is refused unread, as bad input. */
bool file_read(const char *file, size_t limit, bytes *contents, failure *why);

/* The same for text that people type, which begins at `*start`, after any byte order mark.
 * UTF-16 is refused by name. */
bool file_read_text(const char *file, size_t limit, bytes *contents, size_t *start, failure *why);

/* Up to `size` bytes from `offset`; fewer only at the end of the file. */
bool file_read_part(const char *file, uint64_t offset, size_t size, bytes *contents, failure *why);

/* Gives `file` these contents, whole or not at all, and syncs it. They are first written in the
 * folder `staging`, on the same file system, or beside the file if that is NULL. */
bool file_replace(const char *file, const char *staging, const bytes_view *parts, size_t count,
                  failure *why);

/* The same for a file whose loss in a power cut would not matter. */
bool file_replace_unsynced(const char *file, bytes_view contents, failure *why);

/* Replaces a file that others may edit without a lock, unless it is no longer at `version`. */
typedef enum { FILE_UPDATED, FILE_CHANGED_MEANWHILE, FILE_UPDATE_FAILED } update_outcome;
update_outcome file_update(const char *file, uint64_t version, bytes_view contents, failure *why);

/* Appends and syncs; after a failure the file is as it was. */
bool file_append(const char *file, bytes_view contents, failure *why);

/* Appends `line` and a newline, after ending any unfinished line. */
bool file_append_line(const char *file, const char *line, failure *why);

bool file_rename(const char *from, const char *to, failure *why); /* synced */
bool file_remove(const char *file, failure *why);                 /* a missing file is fine */

bool folder_create(const char *folder, failure *why); /* with its parents; may exist */
bool folder_enter(const char *folder, failure *why);
bool folder_remove_all(const char *folder, failure *why); /* with its files; may be missing */
void folder_remove_if_empty(const char *folder);
bool folder_free_space(const char *folder, uint64_t *free_bytes, failure *why);

/* The names in a folder that match a shell pattern, in order. A missing folder is empty. */
typedef struct {
    char **names;
    size_t count;
} listing;

bool folder_list(const char *folder, const char *pattern, listing *found, failure *why);
void listing_add(listing *list, const char *name);
void listing_free(listing *found);

#endif
