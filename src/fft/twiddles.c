#include "fft/twiddles.h"

#include <math.h>

precise_root root_of_unity(uint64_t k, uint64_t n) {
    /* Take off the nearest whole number of quarter turns, exactly, to leave at most an eighth. */
    k %= n;
    const uint64_t quarters = (8 * k + n) / (2 * n);
    const long double angle =
        M_PI_2l * (long double)((int64_t)(4 * k) - (int64_t)(quarters * n)) / (long double)n;
    const long double c = cosl(angle), s = sinl(angle);
    switch (quarters % 4) {
    case 0: return (precise_root){c, -s};
    case 1: return (precise_root){-s, -c};
    case 2: return (precise_root){-c, s};
    default: return (precise_root){s, c};
    }
}

/* The twiddle of input i in a stage of this radix, given the frequency modulo `known`. */
static twiddle stage_twiddle(uint64_t frequency, uint64_t known, uint32_t radix, uint32_t i) {
    const precise_root root = root_of_unity(frequency * i, known * radix);
    return (twiddle){(double)root.cosine, (double)root.sine};
}

size_t twiddle_table_count(radices r, uint32_t outer_count) {
    return radices_length(r) + (size_t)outer_count * (r.first + r.first * r.second + r.last);
}

void twiddle_table_fill(twiddle *table, radices r, uint32_t outer_length, uint32_t outer_count) {
    const uint64_t outer = outer_length, blocks = (uint64_t)r.first * r.second;
    for (uint32_t i = 0; i < r.last; i++) {
        for (uint32_t block = 0; block < blocks; block++)
            *table++ =
                stage_twiddle(block / r.second + block % r.second * r.first, blocks, r.last, i);
    }
    for (uint32_t q = 0; q < outer_count; q++) {
        for (uint32_t i = 0; i < r.first; i++) *table++ = stage_twiddle(q, outer, r.first, i);
        for (uint32_t k = 0; k < r.first; k++) {
            for (uint32_t i = 0; i < r.second; i++)
                *table++ = stage_twiddle(q + outer * k, outer * r.first, r.second, i);
        }
        for (uint32_t i = 0; i < r.last; i++)
            *table++ = stage_twiddle(q, outer * blocks, r.last, i);
    }
}
