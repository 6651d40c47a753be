/* A sequence of squarings, x(k + 1) = x(k)^2, under Gerbicz's check.
 *
 * With k a multiple of L, and d = x(0) x(L) ... x(k - L), squaring d L times moves each factor one
 * block on:  x(0) d^(2^L) = d x(k).  An error at any earlier iteration breaks the equation. */
#pragma once

#include "mersenne/computation.h"

/* A state's second residue is d, the product of the values at all earlier multiples of L. */
enum { PRODUCT = 1, GERBICZ_RESIDUES = 2, GERBICZ_REGISTERS = 5, MAX_BLOCK = 10000 };

/* The members of a sequence that squares under this check. */
#define GERBICZ_MEMBERS                                                                            \
    .registers = 2, .watched_registers = 1, .engine_registers = GERBICZ_REGISTERS,                 \
    .load = gerbicz_load, .advance = gerbicz_advance, .collect = gerbicz_collect,                  \
    .is_plausible = gerbicz_is_plausible, .check_name = "Gerbicz check",                           \
    .check_on_device = gerbicz_check, .check_interval = gerbicz_interval,                          \
    .skips_exact_check = true, .residue_count = GERBICZ_RESIDUES

/* For a state that has its value. A state whose block is then set to 0 keeps no product. */
void gerbicz_start(test_state *state, uint32_t squarings);
void gerbicz_load(cursor *c, const test_state *state);
void gerbicz_advance(cursor *c, uint32_t count);
reading gerbicz_collect(const cursor *c, bool is_whole, test_state *state);
bool gerbicz_is_plausible(const test_state *state);

/* Loads the host's copy of a state into three registers after the cursor's, goes on to the end of
 * its block and tests the equation there. So it vouches for that very copy. */
bool gerbicz_check(computation *s, const test_state *state, const test_state *start);

/* Iterations between checks: L^2, so that checks and products cost alike; fewer after errors. */
uint32_t gerbicz_interval(const test_state *state);

/* Sets the value from the product alone: x(k) = 3 d^(2^L - 1). */
bool gerbicz_recover_value(computation *s, test_state *state);
