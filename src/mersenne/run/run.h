/* The driver: runs one sequence from wherever it stands, with its checkpoints, checks and recovery.
 */
#pragma once

#include "mersenne/run/options.h"

typedef struct {
    verdict verdict;
    uint32_t shift, length;
    test_history history; /* `proof_power` is 0 if there is no proof */
} test_result;

typedef enum {
    RUN_FINISHED,
    RUN_STOPPED, /* on request or at `stop_after`, and saved */
    RUN_MADE_WAY,
    RUN_UNDECIDED, /* of a job: the device's part is over, and the host's goes on */
    RUN_DECLINED,  /* of a job that was to come before another: it is left for later */
    RUN_FAILED,
} run_outcome;

run_outcome run_test(const claim *c, const sequence *steps, const assignment *job,
                     const run_options *options, const run_observer *observer, test_result *result,
                     failure *why);
