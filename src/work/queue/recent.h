/* The jobs that were merged into a queue in the last few seconds, in .<queue>.recent.
 *
 * A program that read the queue just before a merge, and saves it just after, drops lines that it
 * never saw. They are put back. A save that comes later is taken to mean what it says. */
#pragma once

#include "work/queue/lines.h"

bool recent_exist(const char *file);
bool recent_add(const char *file, const queue_text *added, failure *why);

/* Call before a job's line is removed on purpose. */
bool recent_forget(const char *file, const assignment *job, failure *why);

/* SHARED_CHANGED if lines were missing, and the queue must be read again. */
shared_outcome recent_restore(const char *file, const queue_text *queue, failure *why);
