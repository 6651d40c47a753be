/* Powers of x, which is in the register BASE; and the sequence x^(c t^2) for t = first,
 * first + stride and so on. The ratio of its neighbours grows by a constant factor, so each value
 * costs two products. */
#ifndef CLLUCAS_JOBS_PMINUS1_CHIRP_H
#define CLLUCAS_JOBS_PMINUS1_CHIRP_H

#include "engine/factoring.h"
#include "jobs/pminus1/grid.h"
#include "mersenne/computation.h"

/* reg = x^(a b c) */
void power_of_base(computation *work, unsigned reg, uint64_t a, uint64_t b, uint64_t c);

typedef struct {
    unsigned value, ratio; /* registers */
    uint32_t growth;       /* the slot of the constant factor */
} chirp;

/* The one that goes with the steps of the grid. */
#define STEP_CHIRP ((chirp){CHIRP_VALUE, CHIRP_RATIO, CHIRP_SLOT})

void chirp_start(computation *work, chirp h, uint64_t c, uint64_t first, uint64_t stride);

/* Stores the value in `slot`, which may be NO_SLOT, and moves on. It uses scratch slot 0. */
void chirp_take(engine *e, chirp h, uint32_t slot);

#endif
