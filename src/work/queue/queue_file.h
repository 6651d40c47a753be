/* Changes a queue that people and other programs also write. No byte of theirs is lost. */
#pragma once

#include "work/queue/lines.h"

/* Changes with every change to the file or its .add file; 0 if neither exists. */
uint64_t queue_file_version(const char *file);

/* Adds whole lines at the end; or if someone is writing the file, to its .add file. `taken_by` is
 * set to the one that has them. */
bool queue_file_add(const char *file, bytes lines, path *taken_by, failure *why);

/* The functions below need the file's shared lock. */

/* Takes in whatever waits to be merged, and reads the whole. `is_settled` tells that another call
 * would find nothing to do while the version stays the same; it may be NULL. */
bool queue_file_load(const char *file, queue_text *queue, bool *is_settled, failure *why);

/* Removes one line of `job`, unless fewer than `copies` > 0 are left. SHARED_CHANGED means that
 * someone is writing the file, and nothing was done. */
shared_outcome queue_file_remove(const char *file, const assignment *job, size_t copies,
                                 failure *why);

/* Marks the prior job as done on every line of this job that asks for it, unless that has another
 * id. */
shared_outcome queue_file_mark_prior_done(const char *file, const assignment *job, failure *why);

/* Removes all the jobs that the function picks from the text just loaded. */
typedef bool job_filter(void *context, const assignment *job, size_t line_number);
shared_outcome queue_file_remove_all(const char *file, const queue_text *queue, job_filter *picks,
                                     void *context, failure *why);

/* Call this before exiting. It removes the old copies of the queue that later calls would have
 * removed. */
bool queue_file_tidy(const char *file, failure *why);
