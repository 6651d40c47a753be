#include "fft/twiddles.h"

#include <math.h>
#include <stdlib.h>

precise_root root_of_unity(uint64_t k, uint64_t n) {
    if (n == 0) abort();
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

static twiddle rounded_root(uint64_t k, uint64_t n) {
    const precise_root root = root_of_unity(k, n);
    return (twiddle){(double)root.cosine, (double)root.sine};
}

uint32_t twiddle_record_count(radices r) {
    uint32_t count = r.first * r.second + r.first;
    for (uint32_t i3 = 1; i3 < r.last; i3 *= 2) count += r.first + r.second;
    return count;
}

void twiddle_table_fill(twiddle *table, radices r, uint32_t outer_length, uint32_t outer_count) {
    const uint64_t after_first = (uint64_t)outer_length * r.first,
                   after_second = after_first * r.second;
    for (uint64_t outer = 0; outer < outer_count; outer++) {
        for (uint64_t k1 = 0; k1 < r.first; k1++) {
            for (uint64_t i2 = 0; i2 < r.second; i2++)
                *table++ = rounded_root((outer + outer_length * k1) * i2, after_second);
        }
        for (uint64_t i3 = 1; i3 < r.last; i3 *= 2) {
            for (uint64_t k1 = 0; k1 < r.first; k1++)
                *table++ = rounded_root((outer + outer_length * k1) * i3, after_second * r.last);
            for (uint64_t k2 = 0; k2 < r.second; k2++)
                *table++ = rounded_root(k2 * i3, r.second * r.last);
        }
        for (uint64_t i1 = 0; i1 < r.first; i1++) *table++ = rounded_root(outer * i1, after_first);
    }
}
