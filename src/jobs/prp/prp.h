/* The Fermat test: x(0) = 3, x(k + 1) = x(k)^2. M is a probable prime if x(p) = 9. */
#pragma once

#include "job/job.h"

extern const job_kind PRP_JOB;
extern const sequence PRP_SEQUENCE;

/* What x(p) says. `factors` is as factors_check accepts, or NULL. */
verdict prp_verdict(modulus m, const mpz_t last, const char *factors);

/* Has a test of a Fermat number, with no known factors, report Pepin's residue. */
void prp_make_pepin_test(assignment *job);
