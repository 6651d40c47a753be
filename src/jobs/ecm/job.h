/* ECM as a kind of job: its lines, its results and its files. */
#pragma once

#include "job/job.h"

extern const job_kind ECM_JOB;

/* Sets a job's terms from the options of a command, any of which may be NULL. */
bool ecm_read_options(const char *b1, const char *b2, const char *curves, const char *sigma,
                      assignment *job, failure *why);
