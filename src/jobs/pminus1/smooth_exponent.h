/* The exponent of stage 1: E(B1) is 2p times the greatest power of each prime that B1 allows. */
#ifndef CLLUCAS_JOBS_PMINUS1_SMOOTH_EXPONENT_H
#define CLLUCAS_JOBS_PMINUS1_SMOOTH_EXPONENT_H

#include "base/failure.h"

#include <gmp.h>
#include <stdint.h>

#define EXPONENT_BITS_PER_B1 1.4427 /* 1 / ln 2 */

/* E(b1) / E(from), where E(0) = 1. No later check could notice a corrupt E, so it is compared with
 * a second product, modulo a prime. */
bool smooth_exponent(mpz_t e, uint32_t p, uint64_t from, uint64_t b1, failure *why);

#endif
