/* The table of transform lengths, and the exponents that each can hold. */
#ifndef CLLUCAS_ENGINE_FFT_LENGTHS_H
#define CLLUCAS_ENGINE_FFT_LENGTHS_H

#include "base/failure.h"

#include <stdint.h>

enum { FFT_MIN_EXPONENT = 1279 };

/* The first length in the table that is greater than `words`, or 0. */
uint32_t fft_length_after(uint32_t words);

/* The shortest length that holds p; every p up to MAX_EXPONENT has one. */
uint32_t fft_length_for(uint32_t p);

uint32_t fft_max_exponent(uint32_t words);
uint32_t fft_min_exponent(uint32_t words);

/* Whether a user may force this length for p. A slightly short one is allowed, since round-off
 * will move the test to a longer one if need be. */
bool fft_length_check(uint32_t words, uint32_t p, failure *why);

#endif
