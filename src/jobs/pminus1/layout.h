/* The engine's registers and slots that both methods of stage 2 use. */
#pragma once

#include "factoring/grid.h"

/* The check product is one that a check can also find directly from x. */
enum {
    ACCUMULATOR,
    CHECK_PRODUCT,
    CHIRP_VALUE,
    CHIRP_RATIO,
    BASE,
    SPARE_A,
    SPARE_B,
    SPARE_C,
    STAGE2_REGISTERS
};

/* No operation expects anything of the scratch slots. The methods' tables follow. */
enum { SCRATCH_SLOTS = 5, CHIRP_SLOT = SCRATCH_SLOTS, FIRST_TABLE_SLOT };

uint32_t grid_slots(const grid *s);
uint32_t grid_terms(const grid *s); /* the most products in a sum */

/* Whether it covers its primes, and can be run. */
bool grid_is_sound(const grid *s, uint64_t b1);
