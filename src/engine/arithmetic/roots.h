/* The stages along one axis of a transform, and which roots of unity they need. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* An FFT in stages of these radices. The inner two may be 1. */
typedef struct {
    uint32_t first, second, third, last;
} radices;

static inline uint32_t inner_blocks(radices r) { return r.second * r.third; }
static inline uint32_t radices_length(radices r) { return r.first * inner_blocks(r) * r.last; }

/* A butterfly numbers its inputs from the middle one (kernels/transform/stages.cl), and so needs
 * the powers of its root only from 0 to half the radix. */
static inline uint32_t twiddle_count(uint32_t radix) { return radix / 2 + 1; }

/* exp(-2 pi i k / n), or its likeness in a finite field. */
typedef struct {
    uint32_t k, n;
} root_index;

/* A record has the twiddles for one frequency of the earlier axes (kernels/transform/twiddles.cl):
 *
 *     the second stage's                                    [k1][i2]
 *     the third stage's, if there is one                    [k1][k2][i3]
 *     the last stage's, for each i that is a power of 2     a factor [k1], a factor [k3][k2]
 *       or, if `lists_last`, for each i from 1 on           [k1][k3][k2]
 *     the first stage's                                     [i1]
 *
 * Each i is below its stage's twiddle_count.
 */
typedef struct {
    radices stages;
    uint32_t outer_length; /* the frequencies of the earlier axes, in one layer */
    uint32_t layers;       /* that the first stage makes (kernels/ntt/layers.cl) */
    bool lists_last;
    bool is_twisted; /* every frequency is a half higher (kernels/twist.cl) */
} record_layout;

/* Where each stage's twiddles start. */
typedef struct {
    uint32_t third, last, first;
} record_parts;

record_parts record_parts_of(record_layout layout);
uint32_t record_length(record_layout layout);
void record_fill(record_layout layout, uint32_t outer_frequency, root_index *record);
