/* P-1's bounds: the chance that they give, and those that save the most time. */
#pragma once

#include "factoring/bounds.h"
#include "jobs/pminus1/budget.h"

/* The chance that P-1 finds a factor of M = 2^p - 1, given that it has none below 2^bits.
 *
 * About db / b factors 2kp + 1 have from b to b + db bits. With u = ln k / ln B1, stage 1 finds one
 * with the chance rho(u), Dickman's function. Stage 2 adds the integral of rho(u - v) / v, for v
 * from 1 to ln B2 / ln B1; or from higher up, if it takes only the primes after `above`.
 *
 * For 2^p + 1, factors_known_part gives what stands for 2p. */

typedef struct {
    double stage1, both;
} factor_chance;

factor_chance chance_of_factor(modulus m, double bits, uint64_t b1, uint64_t above, uint64_t b2);

/* What is asked of P-1. A figure that is 0 is chosen, or estimated. */
typedef struct {
    uint64_t b1, b2;   /* a B2 up to B1 means no stage 2 */
    uint64_t b2_start; /* the primes below it were tried earlier */
    double factored_bits, tests_saved;
} factoring_request;

typedef struct {
    modulus modulus;
    const char *factors; /* that are known, or NULL */
    factoring_request factoring;
} pminus1_input;

uint64_t bounds_stage2_above(const factoring_request *request, bounds chosen);
bool bounds_have_stage2(const factoring_request *request, bounds chosen);

double bounds_factored_bits(const pminus1_input *input);
factor_chance bounds_chance(const pminus1_input *input, bounds chosen);

/* The squarings that a whole P-1 may take, before anything is measured. */
uint32_t bounds_rough_squarings(uint32_t exponent, const factoring_request *request);

/* Fills in those that the request leaves open. `finished_b1` is that of a stage 1 that is at hand,
 * or 0. A factor is taken to be worth at least `least_worth` seconds. `gain` is the time that the
 * bounds may be expected to save, which can be negative. */
bounds bounds_choose(const pminus1_input *input, const budget *b, uint64_t finished_b1,
                     double least_worth, double *gain);
