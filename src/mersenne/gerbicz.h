/* Gerbicz's check of a sequence of squarings.
 *
 * With k a multiple of L, and d = x(0) x(L) ... x(k - L), squaring d L times moves each factor one
 * block on:  x(0) d^(2^L) = d x(k).  An error at any earlier iteration breaks the equation. */
#ifndef CLLUCAS_MERSENNE_GERBICZ_H
#define CLLUCAS_MERSENNE_GERBICZ_H

#include "mersenne/stint.h"

/* Loads the host's copy of a state into the three registers from `reg`, goes on to the end of its
 * block and tests the equation there. So it vouches for that very copy. */
stint_outcome gerbicz_check(stint *s, unsigned reg, const test_state *state, const mpz_t first);

/* Iterations between checks: L^2, so that checks and products cost alike; fewer after errors. */
uint32_t gerbicz_interval(const test_state *state);

/* Sets the value from the product alone: x(k) = 3 d^(2^L - 1). */
bool gerbicz_recover_value(stint *s, test_state *state);

#endif
