#include "fft/twiddles.h"

#include <math.h>
#include <stdlib.h>

static const long double QUARTER_TURN = 1.57079632679489661923132169163975144L; /* pi / 2 */

precise_root root_of_unity(uint64_t k, uint64_t n) {
    if (n == 0) abort();
    /* Take off the nearest whole number of quarter turns, exactly, to leave at most an eighth. */
    k %= n;
    const uint64_t quarters = (8 * k + n) / (2 * n);
    const long double angle =
        QUARTER_TURN * (long double)((int64_t)(4 * k) - (int64_t)(quarters * n)) / (long double)n;
    const long double c = cosl(angle), s = sinl(angle);
    switch (quarters % 4) {
    case 0: return (precise_root){c, -s};
    case 1: return (precise_root){-s, -c};
    case 2: return (precise_root){-c, s};
    default: return (precise_root){s, c};
    }
}
