/* How a device's memory is best spent: on more curves at once, or on longer tables for each. */
#pragma once

#include "engine/setup/setup.h"
#include "factoring/bounds.h"
#include "factoring/grid.h"

/* What the two stages take for one curve. Costs count the engine's formulas. */
typedef struct {
    uint32_t slots;
    uint32_t width; /* of stage 1's windows */
    double stage1_cost, stage2_cost;
} curve_plan;

/* The cheapest within so many slots. Its costs are INFINITY if none fits. */
curve_plan curve_plan_within(bounds b, uint32_t slots);

/* The same for the primes after `above` alone. Its D is 0 if none fits. */
grid stage2_grid_within(bounds b, uint64_t above, uint32_t slots);

typedef struct {
    engine_request request; /* of the kind that has proved the faster */
    uint32_t members;       /* the most that are worth having */
    curve_plan plan;
} batch_budget;

/* Opens a small batch, to learn the engine and its sizes. Too little memory is refused. */
bool batch_budget_find(engine_request request, engine_opener *open_engine, uint64_t memory_limit,
                       bounds b, uint32_t curves, batch_budget *found, failure *why);
