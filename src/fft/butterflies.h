/* Generates straight-line DFTs as OpenCL C, on the arithmetic of kernels/fft/complex.cl. */
#pragma once

#include "base/text.h"

/* Roots of unity, each computed on its own in extended precision, to be rounded once. */

typedef struct {
    long double cosine, sine;
} precise_root;

/* exp(-2 pi i k / n) */
precise_root root_of_unity(uint64_t k, uint64_t n);

/* The greater limit is for a first stage that must cover a long column with few threads. */
enum { MAX_RADIX = 16, MAX_FIRST_RADIX = 20 };

typedef enum { DOUBLE_PRECISION, SINGLE_PRECISION } precision;

/* Writes two functions that serve each radix whose bit is set in `radix_set`:
 *
 *     void dft(uint radix, number *x)             forward, in place, in natural order
 *     number root_of_unity(uint radix, uint k)    exp(-2 pi i k / radix)
 */
void butterflies_write(text_builder *out, uint32_t radix_set, precision bits);

/* Writes `number twisted(number x, uint k)`: x exp(-2 pi i k / order), in double precision. */
void butterflies_write_twist(text_builder *out, unsigned order);

static inline uint32_t largest_radix(uint32_t radix_set) {
    return 31 - (uint32_t)__builtin_clz(radix_set);
}

bool are_coprime(uint32_t a, uint32_t b);

/* About how many floating-point instructions one DFT takes. */
unsigned butterfly_cost(uint32_t radix);
