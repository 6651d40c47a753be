/* What the two methods of stage 2 each provide. Steps count from 0, and x is in the register BASE.
 */
#pragma once

#include "engine/factoring.h"
#include "jobs/pminus1/layout.h"
#include "mersenne/computation.h"

/* Powers of x, which is in the register BASE; and the sequence x^(c t^2) for t = first,
 * first + stride and so on. The ratio of its neighbours grows by a constant factor, so each value
 * costs two products. */

/* reg = x^(a b c) */
void power_of_base(computation *work, unsigned reg, uint64_t a, uint64_t b, uint64_t c);

typedef struct {
    unsigned value, ratio; /* registers */
    uint32_t growth;       /* the slot of the constant factor */
} chirp;

/* The chirp that goes with the steps of the grid. */
#define STEP_CHIRP ((chirp){CHIRP_VALUE, CHIRP_RATIO, CHIRP_SLOT})

void chirp_start(computation *work, chirp h, uint64_t c, uint64_t first, uint64_t stride);

/* Stores the value in `slot`, which may be NO_SLOT, and moves on. It uses scratch slot 0. */
void chirp_take(engine *e, chirp h, uint32_t slot);

typedef struct {
    void *(*open)(const grid *s);
    void (*close)(void *self);

    /* Fills the slots and starts the chirp, to go on after so many steps. */
    void (*build)(void *self, computation *work, uint32_t done);

    void (*advance)(void *self, engine *e, uint32_t done, uint32_t count);

    /* The check product after so many steps, which any fault in the tables or the chirp would
     * change. The first of these sets its register, unless it is NULL and `advance` does. The
     * second sets SPARE_C from x alone, and leaves all but the spare registers and the scratch
     * slots alone. */
    void (*set_check_product)(void *self, engine *e);
    void (*check_product_directly)(void *self, computation *work, uint32_t done);
} method_ops;

extern const method_ops PAIRING, POLYNOMIAL;
