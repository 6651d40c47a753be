/* Rolling back. A fault that the engine reports spoils only what came after `good`. A failed
 * check spoils everything since the last verified checkpoint, and perhaps that too.
 *
 * Each returns STEP_RETRY or STEP_FAILED, unless its argument shows no trouble. */
#pragma once

#include "mersenne/run/runner.h"

step runner_after_fault(runner *r, engine_report report, uint32_t iteration);
step runner_after_zero(runner *r, uint32_t iteration);
step runner_after_disagreement(runner *r, uint32_t iteration);
step runner_after_failed_check(runner *r, const char *check, uint32_t iteration);
step runner_after_computation(runner *r, const computation *s, computation_outcome outcome,
                              const char *check);
