/* The field in which a transform's exact check counts (docs/transform.md). Word j, which starts at
 * bit s(j), has the factor 2^s(j) step^j there. */
#pragma once

#include "engine/modulus.h"

typedef struct {
    int64_t prime; /* CHECK_PRIME, or a wide one below 2^30 */
    int64_t step;
} check_field;

/* Modulo 2^p + 1 the usual prime has no such step. This finds one that has, or gives 0: few primes
 * suit a length that shares a great power of 2 with p. */
uint32_t wide_prime_for(modulus m, uint32_t words);

check_field check_field_of(modulus m, uint32_t words, uint32_t wide_prime); /* which may be 0 */

static inline bool is_wide(check_field f) { return f.prime != CHECK_PRIME; }

/* With the sign of x. Dividing by a constant is far quicker. */
static inline int64_t remainder_by(check_field f, int64_t x) {
    return is_wide(f) ? x % f.prime : x % CHECK_PRIME;
}

static inline int64_t in_field(check_field f, int64_t x) {
    const int64_t rest = remainder_by(f, x);
    return rest < 0 ? rest + f.prime : rest;
}

static inline int32_t centred_in_field(check_field f, int64_t x) {
    return (int32_t)(x > f.prime / 2 ? x - f.prime : x);
}

int64_t field_power(check_field f, int64_t base, int64_t exponent); /* which may be negative */

/* What a carry adds to the digits' sum, for each unit of the factor of the word that it enters. */
int64_t carry_factor_of(check_field f);
