/* Puts together the OpenCL program of a plan. It does not depend on the exponent. */
#pragma once

#include "engine/plan/plan.h"

/* Each set includes the one before, and takes longer to build. With the first, a run of squarings
 * can neither begin nor end, unless the plan is portable. A batch (plan_limits) takes the second,
 * and has a row pass of its own in it. */
typedef enum { TIMING_KERNELS, SQUARING_KERNELS, TESTING_KERNELS, FACTORING_KERNELS } kernel_set;

/* The caller frees it. */
char *source_of_plan(const device_plan *plan, const plan_limits *limits, kernel_set kernels);
label source_options(const device_plan *plan, const plan_limits *limits);
