/* The primes of a range, by a sieve, and the product of their powers that stage 1 raises to. */
#pragma once

#include "base/failure.h"

#include <gmp.h>
#include <stddef.h>
#include <stdint.h>

/* The exponent of stage 1: E(B1) is the greatest power of each prime that B1 allows, times what is
 * `known` to divide the group's order. */
#define EXPONENT_BITS_PER_B1 1.4427 /* 1 / ln 2 */

/* E(b1) / E(from), where E(0) = 1. No later check could notice a corrupt E, so it is compared with
 * a second product, modulo a prime. */
bool smooth_exponent(mpz_t e, uint64_t known, uint64_t from, uint64_t b1, failure *why);

/* Entry i tells whether first + i is prime. The caller frees it. */
bool *primes_sieve(uint64_t first, size_t count);

typedef struct {
    uint64_t next, last;
    uint64_t sieved_from;
    bool *sieved;
} prime_walk;

prime_walk primes_between(uint64_t first, uint64_t last);
uint64_t primes_next(prime_walk *walk); /* 0 after the last */
void primes_close(prime_walk *walk);
#define auto_prime_walk RELEASED_BY(primes_close) prime_walk

double primes_estimate(uint64_t above, uint64_t last); /* how many there are */
