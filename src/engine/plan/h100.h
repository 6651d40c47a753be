/* The plans that won their timings on an NVIDIA H100. */
#pragma once

#include "engine/plan/plan.h"

bool is_whole_h100(const plan_limits *limits);

/* If the device is an H100, the figures with which those plans were timed. */
bool h100_memory_find(const device_info *device, memory_speed *speed);

extern const char *const H100_PLANS[]; /* NULL last */

/* The fastest plan for an exponent that needs `words`. It may be somewhat longer. */
bool h100_plan_find(const arithmetic *numbers, uint32_t words, device_plan *plan);
