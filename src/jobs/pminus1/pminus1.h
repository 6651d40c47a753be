/* A whole P-1: its bounds, both stages through the driver, and the gcds beside them.
 *
 * Every prime factor of M is f = 2kp + 1, and 3^(f - 1) = 1 mod f. So f divides 3^E - 1 if E is a
 * multiple of 2kp. Stage 1 finds f if no prime power in k exceeds B1, and stage 2 if k has just one
 * more prime, up to B2. For 2^p + 1, factors_known_part gives what stands for 2p. */
#pragma once

#include "jobs/pminus1/preparation.h"

typedef struct pminus1 pminus1;

/* Does the device's part, from wherever it stands. With RUN_UNDECIDED, `pending` is set, and the
 * caller discards it in the end. RUN_FINISHED means that it would not pay. */
run_outcome pminus1_run(const claim *c, const pminus1_input *input, const run_options *run,
                        const pminus1_options *options, const run_observer *observer,
                        pminus1 **pending, failure *why);

bool pminus1_is_decided(const pminus1 *p);
typedef struct {
    const char *factors; /* between commas, until it is discarded; empty if it found none */
    uint64_t b1, b2;     /* B2 is 0 if no stage 2 counted */
    uint64_t b2_start;   /* 0 unless stage 2 left out the primes below it */
    uint32_t length;
    test_history history;
} pminus1_finding;

/* Once it is decided. */
bool pminus1_find(const pminus1 *p, pminus1_finding *found, failure *why);

void pminus1_discard(pminus1 *p); /* never waits; accepts NULL */
