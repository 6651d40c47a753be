/* Roots of unity, each computed on its own in extended precision and rounded once. */
#ifndef CLLUCAS_FFT_TWIDDLES_H
#define CLLUCAS_FFT_TWIDDLES_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    long double cosine, sine;
} precise_root;

/* exp(-2 pi i k / n) */
precise_root root_of_unity(uint64_t k, uint64_t n);

typedef struct {
    double real, imaginary;
} twiddle;

/* An FFT of length first * second * last, in stages of those radices. */
typedef struct {
    uint32_t first, second, last;
} radices;

static inline uint32_t radices_length(radices r) { return r.first * r.second * r.last; }

/* The table for one axis of a larger FFT, as kernels/axis.cl reads it. The axes before it have
 * `outer_length` frequencies in all, of which the first `outer_count` get a record:
 *
 *     the second stage's                                       [k1][i2]
 *     the last stage's, for each i3 that is a power of 2       a factor [k1], a factor [k2]
 *     the first stage's                                        [i1]
 */
uint32_t twiddle_record_count(radices r);
void twiddle_table_fill(twiddle *table, radices r, uint32_t outer_length, uint32_t outer_count);

#endif
