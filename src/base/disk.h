/* The system's own calls on files and folders, which files.h and its kin are made of. Names are in
 * UTF-8. After a failure errno has the cause. */
#pragma once

#include "platform.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* HELD_OPEN is one more value of errno: the call may work once another program has closed the file.
 * Only Windows has such refusals; held_files.h waits for them to pass. */
enum { HELD_OPEN = 10000 };

const char *disk_error_text(int code);

typedef struct {
    bool is_file, is_folder;
    uint64_t size;
    uint64_t volume, number; /* together they tell one file from another */
    bool number_is_lasting;  /* it stays the same when the file is renamed */
    int64_t written_seconds; /* since 1970 */
    uint32_t written_nanoseconds;
} file_facts;

bool disk_facts(const char *name, file_facts *facts);
bool disk_link_facts(const char *name, file_facts *facts); /* does not follow a link */

/* Open files */

/* OPEN_TO_UPDATE and OPEN_OR_CREATE do not follow a link. */
typedef enum { OPEN_TO_READ, OPEN_TO_UPDATE, OPEN_OR_CREATE, OPEN_NEW, OPEN_TO_APPEND } open_mode;

descriptor disk_open(const char *name, open_mode mode);
bool disk_close(descriptor file);
bool disk_open_facts(descriptor file, file_facts *facts);

/* `count` may be less than `size`, and is 0 at the end of the file. */
bool disk_read(descriptor file, uint64_t offset, void *data, size_t size, size_t *count);
bool disk_write(descriptor file, const void *data, size_t size); /* after the last write */
bool disk_truncate(descriptor file, uint64_t size);
bool disk_sync(descriptor file);
bool disk_copy_permissions(descriptor file, const char *model); /* which may be missing */

/* Takes the system's lock on the file, which lasts until it is closed or the process dies. */
typedef enum { HOLD_TAKEN, HOLD_BUSY, HOLD_FAILED } hold_outcome;
hold_outcome disk_hold(descriptor file);
bool disk_is_held(descriptor file); /* whether another descriptor has that lock */

/* Files by name */

bool disk_append_unsynced(const char *name,
                          const char *text); /* in one piece, among other writers */
bool disk_may_update(const char *file);
bool disk_rename(const char *from, const char *to);
bool disk_remove(const char *file);

/* These two fail with EINVAL where the file system has only the plain rename. */
bool disk_rename_to_new(const char *from, const char *to);
bool disk_exchange(const char *from, const char *to); /* `to` is never missing meanwhile */

/* Whether any process has the file open for writing. */
typedef enum { NO_WRITER, WRITER, CANNOT_TELL } writer_state;
writer_state disk_ask_for_writer(const char *file);

/* Both write a name of at most LONGEST_PATH bytes. */
bool disk_follow_links(const char *name, char *target);
bool disk_is_absolute(const char *name); /* it does not depend on the current folder */
bool disk_current_folder(char *folder);

/* Folders */

bool disk_create_folder(const char *folder);
bool disk_remove_folder(const char *folder);
bool disk_enter_folder(const char *folder);
bool disk_may_write_in(const char *folder);
bool disk_sync_folder(const char *folder); /* fails with EINVAL where there is no such thing */
bool disk_list(const char *folder, void (*take)(void *context, const char *name), void *context);

typedef struct {
    uint64_t free_bytes;
    uint64_t block_bytes; /* every file takes a multiple of this */
} disk_space;

bool disk_find_space(const char *folder, disk_space *space);
