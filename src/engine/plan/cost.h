/* A model of how long a pass takes, good enough to rank its possible shapes. */
#pragma once

#include "engine/plan/plan.h"

typedef struct {
    const arithmetic *numbers;
    const plan_limits *limits;
    plan_form form;
    uint32_t words, threads, groups_per_unit;
} cost_setting;

/* In nanoseconds for each iteration. */
double pass_cost(const cost_setting *setting, pass_kind kind, pass_shape shape);

/* What a pipeline loses because its slabs, for columns of this height, crowd the cache. */
double slab_cost(const cost_setting *setting, uint32_t height);

/* A factor on the cost of a plan that makes two more trips through memory. The model knows least
 * about other cards' memory, so only a clear gain, or a timing, should bring those in. */
double third_axis_handicap(const cost_setting *setting);
