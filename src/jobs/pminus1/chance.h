/* The chance that P-1 finds a factor of M = 2^p - 1, given that it has none below 2^bits.
 *
 * About db / b factors 2kp + 1 have from b to b + db bits. With u = ln k / ln B1, stage 1 finds one
 * with the chance rho(u), Dickman's function. Stage 2 adds the integral of rho(u - v) / v, for v
 * from 1 to ln B2 / ln B1; or from higher up, if it takes only the primes after `above`. */
#ifndef CLLUCAS_JOBS_PMINUS1_CHANCE_H
#define CLLUCAS_JOBS_PMINUS1_CHANCE_H

#include <stdint.h>

typedef struct {
    double stage1, both;
} factor_chance;

factor_chance chance_of_factor(uint32_t p, double bits, uint64_t b1, uint64_t above, uint64_t b2);

/* How far GIMPS takes trial factoring before P-1. */
double usual_factored_bits(uint32_t p);

#endif
