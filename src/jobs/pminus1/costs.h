/* What the work of P-1 takes on one device, in seconds: measured for each operation, and estimated
 * from those for a whole stage 2. */
#pragma once

#include "engine/engine.h"
#include "jobs/pminus1/layout.h"

typedef struct {
    uint32_t length; /* at which these were measured */
    double squaring;
    double product; /* with a stored value */
    double output;  /* recalling one, and multiplying it in */
    double tap;     /* for one output */
} operation_costs;

/* Needs two registers and LEAST_SLOTS. */
bool costs_measure(engine *e, operation_costs *costs, failure *why);

operation_costs costs_at_length(operation_costs costs, uint32_t length);

typedef struct {
    double setup, step, check;
    double longest_piece; /* that a stop request may have to wait for */
    double total;
} grid_costs;

/* Checks take about this share of stage 2. */
#define CHECK_SHARE 0.01

grid_costs costs_of_grid(const grid *s, const operation_costs *each);
