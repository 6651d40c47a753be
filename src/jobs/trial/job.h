/* Trial factoring as a kind of job: its lines and its results. */
#pragma once

#include "job/job.h"

extern const job_kind TRIAL_JOB;

/* Sets a job's terms from LO-HI; or from "", for a range that is to be chosen. */
bool trial_read_range(const char *range, assignment *job, failure *why);
