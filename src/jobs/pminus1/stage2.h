/* Stage 2 of P-1, by either method. An iteration is one step of the grid.
 *
 * No check of the accumulator is known, but a fault there can only lose a factor. What would spoil
 * all later steps is a fault in the tables or the chirp, and the check product shows those. */
#pragma once

#include "jobs/pminus1/factor_search.h"
#include "jobs/pminus1/method.h"

typedef struct {
    sequence sequence;
    grid grid;
    uint32_t check_interval;
    const method_ops *method;
    void *method_data;
    mpz_srcptr base;
    const factor_search *earlier; /* of stage 1's result; a find there makes this stage needless */
    mpz_t accumulator;            /* at the end */
} stage2;

void stage2_open(stage2 *s, const grid *shape, const operation_costs *each, const mpz_t base,
                 const factor_search *earlier);
void stage2_close(stage2 *s);
