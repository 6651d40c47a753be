/* The job that a line asks to be run first, such as factoring before a test. The main job starts as
 * soon as the device is free, while the host may still be at work on the prior one, and is given up
 * if a factor appears. */
#pragma once

#include "work/queue/queue.h"
#include "work/settings.h"

/* Set the first three members, and zero the rest. */
typedef struct {
    const job_context *main_job;
    queue *source; /* or NULL */
    const work_settings *settings;

    pending_job *pending;
    bool has_factor, has_failed;
    job_result result; /* with a factor */
    failure why;
} prior_job;

/* Does the device's part, if there is one. RUN_FINISHED means that the main job's turn has come. */
run_outcome prior_run(prior_job *p, failure *why);

/* Reports that there is no factor, once that is known. Returns whether the main job should end. */
bool prior_tend(prior_job *p);

/* Call at each of the main job's saves: a line that could not be changed is tried again. */
void prior_retry(const prior_job *p);

/* Takes how the main job ended, and gives how the assignment does. A factor replaces the result. */
run_outcome prior_conclude(prior_job *p, run_outcome outcome, job_result *result, failure *why);
