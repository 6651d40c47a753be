/* The plans that won their timings on an NVIDIA H100. */
#pragma once

#include "engine/plan/plan.h"

bool is_whole_h100(const plan_limits *limits);

/* If the device is an H100, the figures with which those plans were timed. */
bool h100_memory_find(const device_info *device, memory_speed *speed);

/* A plan that suits the chip also serves some shorter lengths that are awkward. */
typedef struct {
    uint32_t from_k; /* the shortest of those, in 1024 words */
    const char *plan;
} h100_row;

extern const h100_row H100_ROWS[]; /* the last has no plan */

/* Whether the model's plan for this length was timed against others, so that a job need not tune.
 */
bool h100_was_timed(const arithmetic *numbers, uint32_t words, const plan_limits *limits);

/* The table's plan for an exponent that needs `words`. It may be somewhat longer. */
bool h100_plan_find(const arithmetic *numbers, uint32_t words, const plan_limits *limits,
                    device_plan *plan);
