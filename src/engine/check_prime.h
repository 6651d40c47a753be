/* Arithmetic modulo q, the usual prime of the exact check (docs/transform.md). */
#pragma once

#include "kernels/sums.h"

#include <stdint.h>

#include <gmp.h>

/* From 0 to q - 1. The type is wide enough for a sum of millions of products. */
typedef int64_t small_residue;

enum { NO_SUM = -1 }; /* stands for a sum that cannot be right */

static inline small_residue mod_q(int64_t x) {
    return x % CHECK_PRIME + (x % CHECK_PRIME < 0 ? CHECK_PRIME : 0);
}

static inline int32_t centred_mod_q(small_residue x) {
    return (int32_t)(x > CHECK_PRIME / 2 ? x - CHECK_PRIME : x);
}

small_residue integer_mod_q(const mpz_t x);
int64_t small_power(int64_t base, int64_t exponent, int64_t modulus); /* which is below 2^31 */

/* r^k, where r^n = 2. */
small_residue root_of_two_power(uint32_t n, int64_t k);

/* What Lucas-Lehmer subtracts from a value that is shifted by t bits and held in n words, as the
 * check sees it: 2 r^(t n mod p). */
typedef struct {
    uint32_t place, exponent;
    small_residue power, wrap; /* r^place, and r^-p */
} subtrahend;

subtrahend subtrahend_at(uint32_t shift, uint32_t exponent, uint32_t n);
small_residue subtrahend_after_squaring(subtrahend *s); /* moves it on, and returns it */
