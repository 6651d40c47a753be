/* Reports a finished test exactly once, wherever the process is killed.
 *
 * The result first goes into a journal, cllucas-<p>/<ll, prp or cert>.result. Each later step can
 * tell whether it has been done: append the result, move the proof, remove the queue's line, remove
 * the checkpoints, remove the journal. Whoever next holds the claim does what is left. */
#ifndef CLLUCAS_WORK_DELIVERY_H
#define CLLUCAS_WORK_DELIVERY_H

#include "work/assignment.h"
#include "work/settings.h"

/* `queue_file` is NULL for a job from the command line. */
bool delivery_make(const claim *c, const assignment *job, const test_result *result,
                   const char *queue_file, const work_settings *settings, failure *why);

bool delivery_is_pending(const claim *c);
bool delivery_resume(const claim *c, const work_settings *settings, failure *why);

/* Resumes every pending delivery in the folder that no living process has claimed. */
bool deliveries_resume_all(const work_settings *settings, failure *why);

#endif
