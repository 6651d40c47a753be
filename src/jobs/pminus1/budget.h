/* The quickest stage 2 that a device has room for. */
#pragma once

#include "engine/setup/setup.h"
#include "jobs/pminus1/costs.h"

typedef struct {
    engine_request request; /* with the exponent, and once it is known the kind */
    engine_memory memory;
    operation_costs costs;
    stage2_method method;

    engine_sizing sizing;
    engine_size pairing_size, polynomial_sizes[D_CHOICES]; /* a length of 0 if there is none */
} budget;

/* Sets the sizes, which the other functions need, from the request. */
bool budget_find_sizes(budget *b, failure *why);

/* Refuses a memory that is too small for stage 1, or for the least stage 2 if that is wanted. It
 * needs no costs. */
bool budget_check_memory(const budget *b, bool has_stage2, failure *why);

typedef struct {
    grid grid;
    operation_costs each; /* at its length */
    uint64_t bytes;
    double seconds; /* INFINITY if it cannot be run */
} stage2_plan;

/* Chooses the batch for a grid, and estimates its time and memory. */
stage2_plan budget_fit(const budget *b, grid shape, uint64_t b1);

stage2_plan budget_best(const budget *b, uint64_t b1, uint64_t above, uint64_t b2);
