/* A file that people and other programs write without taking any lock.
 *
 * A check that nobody is writing cannot be made in one step with the replacement. So the new file
 * is exchanged with the old, which stays for a moment under a name that says what it should hold:
 * .<name>.<its version>.<that of the new file>.old. A save that raced with ours then shows as a
 * difference, even after a crash. */
#pragma once

#include "base/files.h"

/* How long a file must stay unchanged to count as complete, where nothing better is known. */
enum { QUIET_SECONDS = 5 };

/* Whether this process has seen the file stay the same for so long, counting from the first time
 * that it asked. A file's own time says nothing, since a server's clock may differ from ours. A
 * missing file is quiet. */
bool shared_file_is_quiet(const char *file, double seconds);

/* Whether any process has the file open for writing. Where the system will not say, as on a network
 * or for another user's file, whether it has changed of late. */
bool shared_file_has_writer(const char *file);

/* Whether this process wrote that version, with its latest replacement. */
bool shared_file_is_our_own(uint64_t version);

typedef enum {
    SHARED_DONE,
    SHARED_CHANGED, /* someone else has written to it, or still is: read it again */
    SHARED_FAILED,
} shared_outcome;

/* The functions below need the file's lock, which keeps our own processes apart. */

/* Replaces the file, if it is still at `version` and has no writer. */
shared_outcome shared_file_replace(const char *file, uint64_t version, bytes_view contents,
                                   failure *why);

/* A save that raced with ours is out of sight until it is put back, and a third writer may read the
 * file just then. So its complete lines are first copied here, for the caller to watch and remove.
 */
path shared_file_displaced_copy(const char *file);

/* Removes another file whose contents at `version` have gone into `file`. Whatever is still
 * written to it comes back through shared_file_settle. */
bool shared_file_retire(const char *file, const char *source, uint64_t version, failure *why);

/* Looks at the old files that those two have left, and removes those that nobody has written to for
 * `seconds`. A save that raced with ours is put back if ours is untouched. Otherwise it is renamed
 * `rescued`, for the caller to merge. `remains` tells whether any is left for another time. */
bool shared_file_settle(const char *file, const char *rescued, double seconds, bool *remains,
                        failure *why);
