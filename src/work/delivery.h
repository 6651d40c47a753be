/* Reports a finished job exactly once, wherever the process is killed.
 *
 * The result first goes into a journal, cllucas-<p>/<prefix>.result (docs/formats.md). Each later
 * step can tell whether it has been done: append the result, publish what goes with it, remove the
 * queue's line, remove the checkpoints, remove the journal. Whoever next holds the claim does what
 * is left.
 *
 * While someone is writing the queue, the line stays in it, and so does the journal. */
#pragma once

#include "work/settings.h"

/* `queue_file` is NULL for a job from the command line. */
bool delivery_make(const claim *c, const assignment *job, const job_result *result,
                   const char *queue_file, const work_settings *settings, failure *why);

/* `announced` is left false if only the line in the queue was left to remove. */
bool delivery_resume(const claim *c, const work_settings *settings, bool *announced, failure *why);

/* A prior job that finds no factor leaves the main job's line, and marks itself as done there.
 * These finish such a report, if one was cut off or left for later; and mark a line with no report.
 */
bool delivery_has_prior_result(const claim *c);
bool delivery_resume_prior(const claim *c, const work_settings *settings, failure *why);
bool delivery_mark_prior_done(const claim *c, const assignment *job, const char *queue_file,
                              failure *why);

/* Resumes every delivery in the folder that no living process has claimed, and clears away what
 * else a process that was killed has left. A failure is logged, and holds up no other. */
bool deliveries_resume_all(const work_settings *settings, failure *why);

/* Whether this process has had to leave a delivery for later; and the next try, if that is due. */
bool deliveries_are_deferred(void);
void deliveries_retry(const work_settings *settings);
