/* A whole job of trial factoring: level after level, with its checkpoints and recovery. */
#pragma once

#include "factoring/finds.h"
#include "job/job.h"

typedef struct {
    uint32_t low, high; /* every f from 2^low to 2^high has been tried */
    factor_text factors;
    test_history history;
} trial_finding;

/* With a `high` of 0, the range is chosen. A find ends the job with its level. RUN_DECLINED means
 * that no level would pay. */
run_outcome levels_run(const job_context *context, uint32_t low, uint32_t high,
                       trial_finding *found, failure *why);

/* About how many squarings of a test take as long as these levels. */
double trial_squarings(uint32_t p, uint32_t low, uint32_t high);
