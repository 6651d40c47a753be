/* Gaussian integers modulo 2^61 - 1 and 2^31 - 1, and their hybrids with single precision. */
#include "engine/arithmetic/arithmetic.h"

#include "engine/arithmetic/ntt_tables.h"

#include <math.h>

enum { SMALL_RADICES = 1 << 2 | 1 << 4 | 1 << 8, EVEN_RADICES = SMALL_RADICES | 1 << 16 };
enum { ODD_RADICES = 1 << 3 | 1 << 6 | 1 << 12 | 1 << 7 | 1 << 9 | 1 << 11 };

/* The odd factors that both fields have roots for, and that fit in one butterfly. */
static const uint32_t OCTAVE[] = {128, 144, 176, 192, 224, 0};

/* The two residues tell apart 2^92 outputs, and one beyond 0.4 * 2^92 counts as an error.
 *
 * A balanced digit times its weight is at most 2^(b - 1) times the next word's weight, where b is
 * p / N. The squares of the weights average 2.16. So by Cauchy and Schwarz no output is above
 * 0.54 N 4^b. Allowing N 4^b covers the few digits that a carry or the "- 2" has made longer. */
static double proven_bits_per_word(uint32_t words) { return 45.25 - log2(words) / 2; }

/* Random digits have a third of that variance, and their products add up with random signs, so the
 * outputs are normal with a deviation of at most 0.265 sqrt(N) 4^b. This allows 9.1 times that,
 * which one output in 10^19 exceeds; the longest test has 4 * 10^16. */
static double max_bits_per_word(uint32_t words) { return 44.7 - log2(words) / 4; }

/* The variances of the products add up. */
static double headroom_bits(uint32_t terms) { return log2(terms) / 4; }

static double roundoff(uint32_t multiple_of_m61) { return ldexp(multiple_of_m61, -31); }

/* Odd roots of unity that are real, as layers need, exist only in the fields. */
static const uint32_t HYBRID_OCTAVE[] = {128, 0};

/* An estimate need only be right to within half the modulus, and has 29 bits fewer than a double.
 * Its small radices bring a little more round-off than the FFT engine has. */
static double estimated_bits_per_word(uint32_t words, uint32_t modulus_bits) {
    return FFT_ARITHMETIC.max_bits_per_word(words) + (modulus_bits - 29) / 2.0 - 0.15;
}

static double max_bits_61(uint32_t words) { return estimated_bits_per_word(words, 61); }

static double estimated_headroom_bits(uint32_t terms) {
    return FFT_ARITHMETIC.headroom_bits(terms);
}

/* Besides the estimate's own limit, a carry of 9.1 deviations, or 2.4 sqrt(N) 2^b, must be below
 * 2^62. */
static double max_bits_92(uint32_t words) {
    return fmin(estimated_bits_per_word(words, 92), 60.6 - log2(words) / 2);
}

static double estimate_roundoff(uint32_t bits) { return (part_pair){.whole = {bits}}.single[0]; }

/* The counts for 9 and 11 are raised to fit timings, and that for 16 for its spilled registers. */
static unsigned butterfly_instructions(uint32_t radix) {
    static const unsigned short instructions[] = {
        [2] = 16,  [4] = 64,   [8] = 260, [16] = 1300, [3] = 130,
        [6] = 350, [12] = 800, [7] = 760, [9] = 1400,  [11] = 2900};
    return instructions[radix];
}

/* Integer instructions bound these kernels, about 1,600 for each element. So prefetching gains
 * little, and several passes in one kernel run slower. A hybrid does `work` times as much. */
#define NTT_FIELDS(bytes, work)                                                                    \
    .kind = ENGINE_NTT, .lists_column_twiddles = true, .number_bytes = (bytes),                    \
    .number_pieces = 3, .store_pause = 2300, .most_unrolled = 8, .digit_bytes = sizeof(int64_t),   \
    .product_radices = 1 << 2 | 1 << 4,                                                            \
    .effort = {.butterfly = butterfly_instructions,                                                \
               .carry_stage = 315,                                                                 \
               .first_stage = 130,                                                                 \
               .inner_stage = 115,                                                                 \
               .last_stage = 130,                                                                  \
               .product_stage = 270,                                                               \
               .registers_per_number = 5.75,                                                       \
               .other_registers = 60,                                                              \
               .easily_held = 8,                                                                   \
               .cut_register_need = 1.3},                                                          \
    .model = {.search = {.most_warps = 2,                                                          \
                         .most_third_radix = 16,                                                   \
                         .most_row_radix = 8,                                                      \
                         .may_drop_padding = true,                                                 \
                         .stagger_columns_from = 2560,                                             \
                         .stagger_rows_from = 2560,                                                \
                         .prefetch_from = 2},                                                      \
              .times = {.warp_instruction = 0.107 * (work),                                        \
                        .serial_instruction = 0.56 * (work),                                       \
                        .spilled_instruction = 0.28,                                               \
                        .unshared_element = 1.35 * (bytes) / 24,                                   \
                        .group_barrier_element = 0.055,                                            \
                        .unpadded_element = 0.07,                                                  \
                        .cut_element = 0.18,                                                       \
                        .cut_barrier_element = 0.2,                                                \
                        .crowded_element = 0.55,                                                   \
                        .apart_element = 0.45,                                                     \
                        .streamed_element = 1.4 * (bytes) / 24,                                    \
                        .narrow_row = 3.3,                                                         \
                        .streamed_row = 4.7,                                                       \
                        .handoff = 1700,                                                           \
                        .launch = 9500,                                                            \
                        .staggered_share = 0.95}},                                                 \
    .batch_times =                                                                                 \
        {                                                                                          \
            .warp_instruction = 0.05 * (work),                                                     \
            .serial_instruction = 2 * (work),                                                      \
            .spilled_instruction = 0.28,                                                           \
            .group_barrier_element = 0.145,                                                        \
            .unpadded_element = 0.07,                                                              \
            .cut_element = 0.5,                                                                    \
            .crowded_element = 0.55,                                                               \
            .apart_element = 0.45,                                                                 \
            .streamed_element = 1.4,                                                               \
            .streamed_row = 1.84,                                                                  \
            .row_wave = 1620,                                                                      \
            .kept_element = 0.45,                                                                  \
            .short_row = 5.9,                                                                      \
    },                                                                                             \
    .write_source = ntt_write_source, .fill_twiddles = ntt_fill_twiddles, .weight = ntt_weight,    \
    .word_sizes = ntt_word_sizes, .step_factor = ntt_step_factor

const arithmetic NTT_ARITHMETIC = {
    NTT_FIELDS(24, 1),
    .plan_prefix = "ntt-",
    .has_layers = true,
    .has_m31 = true,
    .twiddle_bytes = 32,
    .octave = OCTAVE,
    .max_bits_per_word = max_bits_per_word,
    .headroom_bits = headroom_bits,
    .proven_bits_per_word = proven_bits_per_word,
    .outermost_radices = EVEN_RADICES | ODD_RADICES,
    .other_radices = EVEN_RADICES,
    .roundoff = roundoff,
};

const arithmetic HYBRID_61_ARITHMETIC = {
    NTT_FIELDS(24, 0.8),
    .plan_prefix = "hybrid61-",
    .has_estimate = true,
    .twiddle_bytes = 32,
    .octave = HYBRID_OCTAVE,
    .max_bits_per_word = max_bits_61,
    .headroom_bits = estimated_headroom_bits,
    .proven_bits_per_word = nothing_proven,
    .outermost_radices = EVEN_RADICES,
    .other_radices = EVEN_RADICES,
    .roundoff = estimate_roundoff,
};

const arithmetic HYBRID_92_ARITHMETIC = {
    NTT_FIELDS(32, 1.2),
    .plan_prefix = "hybrid92-",
    .has_m31 = true,
    .has_estimate = true,
    .twiddle_bytes = 48,
    .octave = HYBRID_OCTAVE,
    .max_bits_per_word = max_bits_92,
    .headroom_bits = estimated_headroom_bits,
    .proven_bits_per_word = nothing_proven,
    .outermost_radices = EVEN_RADICES,
    .other_radices = EVEN_RADICES,
    .roundoff = estimate_roundoff,
};
