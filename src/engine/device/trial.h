/* A quick timing of a plan, which says nothing of whether its answers are right. */
#pragma once

#include "engine/plan/plan.h"
#include "opencl/session.h"

typedef struct {
    double seconds; /* for an iteration; INFINITY if the plan failed */
    failure why;
} trial_result;

/* Builds only the kernels that squaring needs. NULL after a failure. */
cl_program trial_build(const session *s, const device_plan *plan, const plan_limits *limits,
                       failure *why);

/* Times the plan, and releases its program. */
trial_result trial_time(const session *shared, const device_plan *plan, const plan_limits *limits,
                        uint32_t exponent, cl_program built);
