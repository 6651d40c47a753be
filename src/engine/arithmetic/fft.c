/* Complex numbers in double precision: the host's side of kernels/fft/. */
#include "engine/arithmetic/arithmetic.h"

#include "fft/butterflies.h"
#include "opencl/build.h"

#include <math.h>

enum { EVERY_RADIX = (2 << MAX_RADIX) - 4 };

/* Neighbouring lengths differ by under 7%, and every factor of a length is a radix. */
static const uint32_t OCTAVE[] = {128, 130, 135, 140, 144, 150, 160, 168, 176,
                                  180, 192, 200, 208, 216, 224, 225, 240, 0};

/* Fitted to measurements at every length (docs/performance.md). One more bit in each word makes
 * the round-off four times larger. */
static double max_bits_per_word(uint32_t words) { return 24.56 - 0.282 * log2(words); }

/* A sum of n products is sqrt(n) times as large as one, and so is its round-off. Adding them up in
 * turn brings an error of its own, which at about 200 terms equals that of the transforms.
 * Unpacking the bins brings a little more. */
static double headroom_bits(uint32_t terms) { return log2(terms * (1.3 + terms / 200.0)) / 4; }

/* An output is normal with a deviation of at most 0.265 sqrt(N) 4^b (ntt.c), and its carry is at
 * most 2^-b of it. A thread adds up `terms` carries, each times a factor below q. Their sum must
 * stay exact out to 9.1 deviations, which one in 10^19 exceeds. */
static bool has_large_carries(uint32_t words, uint32_t terms) {
    const double carry = 0.265 * sqrt(words) * exp2(max_bits_per_word(words));
    return 9.1 * carry * CHECK_PRIME * sqrt(terms) >= 0x1p53;
}

static void write_source(const arithmetic *numbers, text_builder *out, source_shape shape) {
    (void)numbers;
    source_define(out, "HAS_LARGE_CARRIES", has_large_carries(shape.words, shape.outermost_radix));
    source_include(out, "fft/complex.cl");
    butterflies_write(out, shape.radix_set, DOUBLE_PRECISION);
    if (shape.twist_depth) butterflies_write_twist(out, 2 * shape.twist_depth);
    source_include(out, "inverse.cl twist.cl vendor/hints.cl vendor/memory.cl monitor.cl");
    source_include(out, "fft/elements.cl fft/carry.cl");
}

static void fill_twiddles(const arithmetic *numbers, void *table, const root_index *roots,
                          size_t count) {
    (void)numbers;
    part_pair *twiddles = table;
    for (size_t i = 0; i < count; i++) {
        const precise_root root = root_of_unity(roots[i].k, roots[i].n);
        twiddles[i] = (part_pair){.real = {(double)root.cosine, (double)root.sine}};
    }
}

/* If p and the length have a common factor, many words have the weight 1, and rounding would decide
 * whether a product of their factors has reached 2. So every weight is a quarter of a phase too
 * large. An output has two inputs in each term, so its inverse weight takes out half a phase. */
static part_pair weight(uint32_t phase, uint32_t words, bool undoes_scaling) {
    const long double excess = undoes_scaling ? 0.25L : 0, scaling = undoes_scaling ? words / 2 : 1;
    return (part_pair){.real = {(double)exp2l((phase + excess) / words),
                                (double)(exp2l(-(phase + 2 * excess) / words) / scaling)}};
}

static part_pair word_sizes(uint32_t exponent, uint32_t words) {
    const uint32_t long_words = exponent % words, short_bits = exponent / words;
    return (part_pair){.real = {exp2((long_words - 0.5) / words), exp2(short_bits)}};
}

static uint64_t step_factor(small_residue factor) {
    return (part_pair){.real = {2.0 * centred_mod_q(factor)}}.whole[0];
}

static double roundoff(uint32_t high_half) {
    return (part_pair){.whole = {(uint64_t)high_half << 32}}.real[0];
}

/* The resident form has no launches, and its groups stay for task after task. So its weights are
 * fitted apart, to resident plans alone. */
static const plan_model RESIDENT_MODEL = {
    .search = {.most_warps = 2,
               .most_third_radix = 4,
               .four_stages_above = 2048,
               .most_row_radix = MAX_RADIX,
               .may_interleave = true,
               .stagger_columns_from = 4096,
               .prefetch_from = 1},
    .times = {.warp_instruction = 0.108,
              .serial_instruction = 0.682,
              .spilled_instruction = 0.382,
              .unshared_element = 0.218,
              .unshared_band_element = 0.153,
              .group_barrier_element = 0.382,
              .cached_squad_element = 0.499,
              .fourth_stage_element = 0.149,
              .streamed_element = 0.752,
              .squeezed_element = 0.359,
              .cut_element = 0.217,
              .cut_barrier_element = 0.05,
              .crowded_element = 0.4,
              .narrow_row = 0.537,
              .single_column_row = 2,
              .cached_row = 0.466,
              .streamed_row = 0.538,
              .handoff = 1110,
              .row_wave = 423,
              .late_load = 1080,
              .warp = 35.4,
              .staggered_share = 0.932},
};

const arithmetic FFT_ARITHMETIC = {
    .kind = ENGINE_FFT,
    .plan_prefix = "",
    .needs_fp64 = true,
    .has_local_twiddles = true,
    .number_bytes = sizeof(part_pair),
    .number_pieces = 2,
    .store_pause = 1000,
    .most_unrolled = 32,
    .twiddle_bytes = sizeof(part_pair),
    .digit_bytes = sizeof(int32_t),
    .octave = OCTAVE,
    .max_bits_per_word = max_bits_per_word,
    .headroom_bits = headroom_bits,
    .proven_bits_per_word = nothing_proven,
    .outermost_radices = EVERY_RADIX | 1 << 18 | 1 << 20,
    .product_radices = EVERY_RADIX,
    .other_radices = EVERY_RADIX,
    .effort = {.butterfly = butterfly_cost,
               .carry_stage = 62,
               .first_stage = 26,
               .inner_stage = 22,
               .last_stage = 26,
               .product_stage = 31,
               .registers_per_number = 4,
               .other_registers = 60,
               .easily_held = 16,
               .cut_register_need = 1.1},
    .model = {.search = {.most_warps = 1,
                         .most_third_radix = 1,
                         .most_row_radix = MAX_RADIX,
                         .prefetch_from = 1},
              .times = {.warp_instruction = 0.34,
                        .serial_instruction = 0.22,
                        .spilled_instruction = 0.75,
                        .unshared_element = 0.11,
                        .group_barrier_element = 0.02,
                        .streamed_element = 0.26,
                        .narrow_row = 1.4,
                        .streamed_row = 3.4,
                        .handoff = 1300,
                        .cut_element = 0.05,
                        .cut_barrier_element = 0.05,
                        .crowded_element = 0.4,
                        .launch = 5000}},
    .resident_model = &RESIDENT_MODEL,
    .batch_times =
        {
            .warp_instruction = 0.176,
            .serial_instruction = 1.58,
            .spilled_instruction = 0.573,
            .unshared_band_element = 0.394,
            .streamed_element = 0.704,
            .cut_element = 0.874,
            .narrow_row = 3.37,
            .handoff = 1160,
            .row_wave = 1030,
            .late_load = 397,
            .kept_element = 0.235,
            .short_row = 12,
        },
    .write_source = write_source,
    .fill_twiddles = fill_twiddles,
    .weight = weight,
    .word_sizes = word_sizes,
    .step_factor = step_factor,
    .roundoff = roundoff,
};
