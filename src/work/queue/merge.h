/* Takes the lines of an .add file into its queue exactly once, wherever the process is killed.
 *
 * The file is first renamed <queue>.merging-<n>, where n is how often its first line is in the
 * queue already. All its lines then go in at once. So if that line is there more often, they have.
 */
#pragma once

#include "work/queue/lines.h"

/* Of a file with this name, only the lines that the queue lacks are taken in. */
path merge_rescue_name(const char *file);

path merge_add_name(const char *file);

/* Adds the names of the files whose lines are on their way into the queue, the soonest first. */
bool merge_list_waiting(const char *file, listing *waiting, failure *why);

/* Changes with every change to a file that waits to be merged; 0 if there is none. */
uint64_t merge_version(const char *file);

/* Whether an .add file is being written, and has changed in the last `seconds`. */
bool merge_is_coming(const char *file, double seconds);

/* Whether another program has one open for writing, however long ago it wrote. */
bool merge_has_writer(const char *file);

/* Takes one step, with the queue's lock held. SHARED_CHANGED means that the queue must be read
 * again, for the next; SHARED_DONE that there is nothing to do for now. */
shared_outcome merge_step(const char *file, const queue_text *queue, failure *why);
