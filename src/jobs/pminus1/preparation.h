/* What is settled before a P-1 begins: the memory, the engine, its costs and the bounds. */
#pragma once

#include "job/job.h"
#include "jobs/pminus1/files.h"

typedef struct {
    job_options chosen;
    bool only_if_it_pays; /* where the bounds are left open */
    double share_tested;  /* of the test that a factor would save: what is done already */
} pminus1_options;

typedef struct {
    budget budget;
    bounds bounds;
    bool pays;
} preparation;

bool pminus1_prepare(const claim *c, const pminus1_input *input, const run_options *run,
                     const pminus1_options *options, const run_observer *observer,
                     preparation *ready, failure *why);
