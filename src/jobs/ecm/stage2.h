/* Stage 2 of ECM, by pairing. A point and its negative have the same y. So with Q the result of
 * stage 1, a factor divides y(mD Q) - y(j Q) if the order of Q there divides mD - j or mD + j. */
#pragma once

#include "factoring/grid.h"
#include "jobs/ecm/edwards.h"

/* The first of several that take the products in turn. It goes in with the product so far. */
enum { SLOT_ACCUMULATOR = FIRST_FREE_SLOT };

uint32_t stage2_slots(const grid *s); /* in all */
double stage2_cost(const grid *s);

/* The running point is Q. `covered` follows the bound up to which the accumulators have every
 * prime. False if the work may not go on. */
bool stage2_run(curve_work *work, const grid *s, uint64_t *covered);

/* Sets SLOT_SPARE to the accumulators' product. It may be called whenever the work asks to go on.
 */
void stage2_join_accumulators(curve_work *work);
