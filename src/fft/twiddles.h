/* Roots of unity, each computed on its own in extended precision, to be rounded once. */
#ifndef CLLUCAS_FFT_TWIDDLES_H
#define CLLUCAS_FFT_TWIDDLES_H

#include <stdint.h>

typedef struct {
    long double cosine, sine;
} precise_root;

/* exp(-2 pi i k / n) */
precise_root root_of_unity(uint64_t k, uint64_t n);

#endif
