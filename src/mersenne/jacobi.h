/* The Jacobi check of a Lucas-Lehmer test.
 *
 * s(k + 1) - 2 = (s(k) - 2) s(k - 1)^2, so the symbol (s(k) - 2 | M) keeps its first value, -1.
 * An error draws it afresh, so half of all errors change it, for good from the next iteration. */
#ifndef CLLUCAS_MERSENNE_JACOBI_H
#define CLLUCAS_MERSENNE_JACOBI_H

#include "mersenne/state.h"

bool jacobi_passes(const test_state *state);

/* The same on another thread, since it takes most of a minute and cannot be interrupted. */
typedef struct jacobi_check jacobi_check;

jacobi_check *jacobi_start(const test_state *state);
bool jacobi_is_done(const jacobi_check *check);
bool jacobi_passed(const jacobi_check *check); /* once it is done */
const test_state *jacobi_state(const jacobi_check *check);
void jacobi_discard(jacobi_check *check); /* never waits; accepts NULL */

#endif
