/* What P-1 needs of an engine besides engine.h: tripling, and a store of values that are already
 * transformed. The operations are queued like the others. */
#pragma once

#include "engine/engine.h"

enum { LEAST_SLOTS = 4, MOST_SLOTS = 8192 };
#define NO_SLOT UINT32_MAX

/* With n = `reach`, output k is g[0] s[k + n] + the sum over i = 1 to n of
 * g[i] (s[k + n + i] + s[k + n - i]). The three lists hold slot numbers. Output k may take the slot
 * of s[k], if that is not listed again after it. */
typedef struct {
    const uint32_t *taps;     /* g: n + 1 */
    const uint32_t *sequence; /* s: count + 2n */
    const uint32_t *outputs;
    uint32_t reach, count;
} convolution;

struct factoring_ops {
    /* reg = reg^(2^times) 3^bits, for bits < 2^times */
    void (*square_and_triple)(engine *e, unsigned reg, uint32_t times, const mpz_t bits);

    void (*store)(engine *e, uint32_t slot, unsigned reg);

    /* Stores reg in `kept`, and multiplies it by `factor` - `less`. Those two must be other slots
     * than `kept`. `less` and `kept` may be NO_SLOT. */
    void (*multiply_by_stored)(engine *e, unsigned reg, uint32_t factor, uint32_t less,
                               uint32_t kept);

    /* An output is not yet carried, so it can be no factor: it is only good for `recall`. */
    void (*convolve)(engine *e, const convolution *c);
    void (*recall)(engine *e, unsigned reg, uint32_t output);
};
