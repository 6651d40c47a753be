/* A whole job of ECM: cohort after cohort through both stages, with the gcds beside them.
 *
 * Modulo a prime factor f, a curve's points form a group whose order is near f, and differs from
 * one curve to the next. Stage 1 finds f if no prime power in that order exceeds B1, and stage 2 if
 * it has just one more prime, up to B2. */
#pragma once

#include "factoring/finds.h"
#include "jobs/ecm/state.h"

typedef struct {
    bounds bounds; /* B2 is B1 if there is no stage 2 */
    uint32_t curves;
    curve_family family;
    uint64_t first_sigma; /* the others follow it; 0 for random ones */
} ecm_order;

typedef struct ecm ecm;

/* Takes up the job's checkpoint, whose bounds and count then stand in `order`; or else begins as
 * that says. NULL after a failure. */
ecm *ecm_open(const job_context *context, ecm_order *order, failure *why);

/* Does the device's part. After RUN_UNDECIDED, only the last gcds are left. */
run_outcome ecm_run(ecm *job, failure *why);

bool ecm_is_decided(const ecm *job);

typedef struct {
    factor_text factors;
    uint64_t sigma;  /* of the curve that found the greatest of them */
    unsigned stage;  /* in which it did */
    uint32_t curves; /* that are complete and checked, and a lucky one */
    uint32_t length;
    test_history history;
} ecm_finding;

bool ecm_find(const ecm *job, ecm_finding *found, failure *why); /* once it is decided */

void ecm_discard(ecm *job); /* never waits; accepts NULL */
