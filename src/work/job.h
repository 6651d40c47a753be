/* Takes one claimed assignment from its checkpoint to its result. */
#pragma once

#include "work/queue/queue.h"
#include "work/settings.h"

/* Refuses what the settings and the exponent rule out, without touching a device. */
bool job_check(const assignment *job, const work_settings *settings, failure *why);

/* Finds out before a job whether its result and its copies could be written. */
bool job_check_paths(const work_settings *settings, const char *results_file, failure *why);

/* `source` is NULL for a job from the command line. If an earlier run of this test was cut off
 * while reporting, this only finishes the report. With RUN_UNDECIDED, undecided.h has taken over
 * the claim. */
run_outcome job_run(const claim *c, const assignment *job, queue *source,
                    const work_settings *settings, failure *why);
