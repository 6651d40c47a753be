/* Which iterations a proof of a given power needs.
 *
 * The spans are S(0) = p and S(i + 1) = ceil(S(i) / 2). The points are p and every sum of some of
 * S(1) to S(power); so those of a lower power are among them. */
#pragma once

#include <stdint.h>

enum { MAX_PROOF_POWER = 13 };

uint32_t proof_span(uint32_t p, uint32_t level);

/* Points rise with their index, from 0 at index 0 to p at index 2^power. */
uint32_t proof_point(uint32_t p, uint32_t power, uint32_t index);
uint32_t proof_point_after(uint32_t p, uint32_t power, uint32_t iteration); /* or UINT32_MAX */

uint32_t proof_greatest_power(uint32_t p); /* whose points are all distinct */
uint32_t proof_usual_power(uint32_t p);
