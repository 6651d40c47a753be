/* P-1 factoring as a kind of job: its lines, its results and its files. */
#pragma once

#include "job/job.h"

extern const job_kind PMINUS1_JOB;

enum { B1_TERM, B2_TERM, B2_START_TERM }; /* as in factoring_request */

/* Reads the B1=n,B2=n that may stand in front of a line. */
bool pminus1_read_bounds(char *text, uint64_t *terms, failure *why);
