/* The driver: runs one job from wherever it stands, with its checkpoints, checks and recovery. */
#ifndef CLLUCAS_MERSENNE_RUN_RUN_H
#define CLLUCAS_MERSENNE_RUN_RUN_H

#include "mersenne/run/options.h"

typedef struct {
    const job_kind *kind; /* which says what the verdict means */
    verdict verdict;
    uint32_t shift, length;
    test_history history; /* `proof_power` is 0 if there is no proof */
} test_result;

typedef enum {
    RUN_FINISHED,
    RUN_STOPPED, /* on request or at `stop_after`, and saved */
    RUN_MADE_WAY,
    RUN_UNDECIDED, /* of P-1: the device's part is over, and the host's goes on */
    RUN_FAILED,
} run_outcome;

/* `kind` is the claim's, or a variant of it. */
run_outcome run_test(const claim *c, const job_kind *kind, const job_input *input,
                     const run_options *options, const run_observer *observer, test_result *result,
                     failure *why);

#endif
