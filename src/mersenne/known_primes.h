#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether 2^p - 1 is one of the Mersenne primes that had been found when this was written. That
 * decides only how loudly a result is announced. */
bool is_known_mersenne_prime(uint32_t p);
