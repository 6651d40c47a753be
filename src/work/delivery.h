/* Reports a finished test exactly once, wherever the process is killed.
 *
 * The result first goes into a journal, cllucas-<p>/<ll, prp, cert or pm1>.result. Each later step
 * can tell whether it has been done: append the result, move the proof, remove the queue's line,
 * remove the checkpoints, remove the journal. Whoever next holds the claim does what is left.
 *
 * While someone is writing the queue, the line stays in it, and so does the journal. */
#ifndef CLLUCAS_WORK_DELIVERY_H
#define CLLUCAS_WORK_DELIVERY_H

#include "work/queue/assignment.h"
#include "work/settings.h"

#define PROOF_FOLDER "proof"

/* `queue_file` is NULL for a job from the command line. */
bool delivery_make(const claim *c, const assignment *job, const test_result *found,
                   const char *queue_file, const work_settings *settings, failure *why);

/* `announced` is left false if only the line in the queue was left to remove. */
bool delivery_resume(const claim *c, const work_settings *settings, bool *announced, failure *why);

/* A test's P-1 that finds no factor leaves the test's line, marked as factored. These finish such a
 * report, if one was cut off or left for later; and mark a line with no report. */
bool delivery_has_owed_result(const claim *c);
bool delivery_resume_owed(const claim *c, const work_settings *settings, failure *why);
bool delivery_mark_factored(const claim *c, const assignment *job, const char *queue_file,
                            failure *why);

/* Resumes every delivery in the folder that no living process has claimed, and clears away what
 * else a process that was killed has left. A failure is logged, and holds up no other. */
bool deliveries_resume_all(const work_settings *settings, failure *why);

/* Whether this process has had to leave a delivery for later; and the next try, if that is due. */
bool deliveries_are_deferred(void);
void deliveries_retry(const work_settings *settings);

#endif
