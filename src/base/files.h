/* Files that survive a kill, a power cut and a full disk. */
#pragma once

#include "base/folders.h"

#include <string.h>

typedef struct {
    const void *data;
    size_t size;
} bytes_view;

static inline bytes_view view_of(const char *text) { return (bytes_view){text, strlen(text)}; }

/* Owned bytes, followed by a NUL that `size` does not count. The caller frees `data`. */
typedef struct {
    uint8_t *data;
    size_t size;
} bytes;

static inline void bytes_free(bytes *contents) {
    free(contents->data);
    *contents = (bytes){0};
}

#define auto_bytes RELEASED_BY(bytes_free) bytes

bool file_exists(const char *name);
bool file_is_missing(const char *name); /* surely so: a disk that fails gives false for both */

/* A number that changes with every write to the file, but not with its name; 0 if there is no
 * file. */
uint64_t file_version(const char *file);

/* The time of the last write, in seconds since 1970; 0 if there is no file. */
double file_time(const char *file);

bool file_size(const char *file, uint64_t *size, failure *why);

/* Whether `name` still names the file that was opened. */
bool file_has_name(descriptor file, const char *name);

/* A file of more than `limit` bytes is refused unread, as bad input. */
bool file_read(const char *file, size_t limit, bytes *contents, failure *why);

/* The same for text that people type. UTF-16 becomes UTF-8, and keeps its byte order mark. */
bool file_read_text(const char *file, size_t limit, bytes *contents, bool *is_utf16, failure *why);

/* Up to `size` bytes from `offset`; fewer only at the end of the file. */
bool file_read_part(const char *file, uint64_t offset, size_t size, bytes *contents, failure *why);

/* Gives `file` these contents, whole or not at all, and syncs it. They are first written in the
 * folder `staging`, on the same file system, or beside the file if that is NULL. */
bool file_replace(const char *file, const char *staging, const bytes_view *parts, size_t count,
                  failure *why);
bool file_replace_text(const char *file, const char *staging, const char *text, failure *why);

/* The same for a file whose loss in a power cut would not matter. */
bool file_replace_unsynced(const char *file, bytes_view contents, failure *why);

/* Writes and syncs a file that is to replace `model` later, with that file's permissions. */
bool file_write_like(const char *file, const char *model, bytes_view contents, failure *why);

/* Whether file_append could work. If `file` is a link to a missing file, this creates that file,
 * to learn whether its folder is there. Otherwise it creates nothing. */
bool file_check_writable(const char *file, failure *why);

/* Appends and syncs; after a failure the file is as it was. */
bool file_append(const char *file, bytes_view contents, failure *why);

/* Appends `line` and a newline, after ending any unfinished line. */
bool file_append_line(const char *file, const char *line, failure *why);

bool file_rename(const char *from, const char *to, failure *why); /* synced */
bool file_move(const char *from, const char *to, failure *why); /* the same, also to another disk */
bool file_remove(const char *file, failure *why);               /* a missing file is fine */

void listing_add_if_exists(listing *files, const char *file);
bool files_remove(const listing *files, failure *why); /* in order */
