/* The Lucas-Lehmer test: s(0) = 4, s(k + 1) = s(k)^2 - 2. M is prime exactly if s(p - 2) = 0. */
#pragma once

#include "job/job.h"

extern const job_kind LL_JOB;
extern const sequence LL_SEQUENCE;

/* The same twice, side by side, with different shifts.
 *
 * The two registers share no data, so no fault changes both alike, and only states on which they
 * agree are kept. Those are plain LL states: a test can change its check at any checkpoint. The
 * Jacobi check stays, for what came before such a change. */
extern const sequence TWIN_LL_SEQUENCE;
