/* Gaussian integers modulo 2^61 - 1 and 2^31 - 1: the host's side of kernels/ntt/. */
#include "engine/arithmetic/ntt.h"

#include "engine/arithmetic/field.h"
#include "opencl/source.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>

enum { LARGE = 61, SMALL = 31, LIMB_BITS = 30 };
enum { EVEN_RADICES = 1 << 2 | 1 << 4 | 1 << 8 | 1 << 16 };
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

/* The x for which a x = target modulo a small modulus. */
static uint32_t solve(uint32_t a, uint32_t target, uint32_t modulus) {
    uint32_t x = 0;
    while (a % modulus * x % modulus != target % modulus) x++;
    return x;
}

/* As in kernels/ntt/m61.cl: balanced, and divided by 2^31. */
typedef struct {
    int32_t low, high;
} limbs;

static limbs limbs_of(uint64_t large) {
    const uint64_t q = field_modulus(LARGE), half_low = 1 << (LIMB_BITS - 1);
    const uint64_t scaled = field_multiply(large % q, UINT64_C(1) << (LARGE - 31), LARGE);
    const uint64_t biased = (scaled + (q + 1) / 2 + half_low) % q;
    return (limbs){(int32_t)(biased % (1 << LIMB_BITS) - half_low),
                   (int32_t)((biased >> LIMB_BITS) - (1 << LIMB_BITS))};
}

typedef struct {
    limbs s, c_minus_s, c_plus_s;
    uint32_t twice_small[2];
} twiddle;

/* Every root is a power of one of order 2^ORDER_BITS, and so the product of three from tables. */
enum { DIGITS = 3, DIGIT_BITS = 10, ORDER_BITS = DIGITS * DIGIT_BITS };

static const unsigned FIELD_BITS[] = {LARGE, SMALL};
static gaussian root_powers[2][DIGITS][1 << DIGIT_BITS];

static void fill_root_powers(void) {
    for (int field = 0; field < 2; field++) {
        const gaussian root = field_even_root(ORDER_BITS, FIELD_BITS[field]);
        for (int place = 0; place < DIGITS; place++) {
            for (uint64_t digit = 0; digit < 1 << DIGIT_BITS; digit++) {
                root_powers[field][place][digit] =
                    gaussian_power(root, digit << place * DIGIT_BITS, FIELD_BITS[field]);
            }
        }
    }
}

static gaussian root_in_field(root_index root, int field) {
    uint32_t power = root.k * ((1u << ORDER_BITS) / root.n);
    gaussian product = {1, 0};
    for (int place = 0; place < DIGITS; place++, power >>= DIGIT_BITS) {
        product = gaussian_multiply(product, root_powers[field][place][power % (1 << DIGIT_BITS)],
                                    FIELD_BITS[field]);
    }
    return product;
}

static void fill_twiddles(void *table, const root_index *roots, size_t count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_root_powers);
    twiddle *twiddles = table;
    for (size_t i = 0; i < count; i++) {
        const gaussian a = root_in_field(roots[i], 0), b = root_in_field(roots[i], 1);
        twiddles[i] = (twiddle){limbs_of(a.y),
                                limbs_of(a.x + field_modulus(LARGE) - a.y),
                                limbs_of(a.x + a.y),
                                {(uint32_t)(2 * b.x), (uint32_t)(2 * b.y)}};
    }
}

/* SINES[k] or COSINES[k] of kernels/ntt/layers.cl, over `divisor`. */
static uint64_t layer_constant(uint32_t layers, uint32_t k, bool sine, uint32_t divisor,
                               unsigned bits) {
    const uint64_t q = field_modulus(bits);
    const uint64_t power = gaussian_power((gaussian){field_odd_root(layers, bits), 0}, k, bits).x;
    const uint64_t inverse = field_inverse(power, bits);
    const uint64_t twice = sine ? power + q - inverse : power + inverse - (k % layers ? 2 : 0);
    return field_multiply(twice % q, field_inverse(2 * divisor, bits), bits);
}

static void write_layer_table(text_builder *out, uint32_t layers, bool sine) {
    text_add(out, "constant real_constant %s[2][LAYERS] = {\n", sine ? "SINES" : "COSINES");
    for (int inverse = 0; inverse < 2; inverse++) {
        text_add(out, "    {");
        for (uint32_t k = 0; k < layers; k++) {
            const uint32_t power = inverse ? layers - k : k, divisor = inverse ? layers : 1;
            const limbs large = limbs_of(layer_constant(layers, power, sine, divisor, LARGE));
            text_add(out, "{(limbs)(%" PRId32 ", %" PRId32 "), %" PRIu64 "u}, ", large.low,
                     large.high, 2 * layer_constant(layers, power, sine, divisor, SMALL));
        }
        text_add(out, "},\n");
    }
    text_add(out, "};\n");
}

/* The powers k = 1, 3 and 9 of the root of order 16, each at k / 3. */
static void write_sixteenths(text_builder *out) {
    twiddle w[4];
    fill_twiddles(w, (const root_index[]){{1, 16}, {3, 16}, {0, 16}, {9, 16}}, 4);
    text_add(out, "constant twiddle SIXTEENTHS[] = {\n");
    for (size_t i = 0; i < 4; i++) {
        text_add(out, "    (twiddle)(%d, %d, %d, %d, %d, %d, (int)%uu, (int)%uu),\n", w[i].s.low,
                 w[i].s.high, w[i].c_minus_s.low, w[i].c_minus_s.high, w[i].c_plus_s.low,
                 w[i].c_plus_s.high, w[i].twice_small[0], w[i].twice_small[1]);
    }
    text_add(out, "};\n");
}

/* Element j holds words 2j and 2j + 1, and a butterfly's inputs are `apart` elements apart. */
static void write_layers(text_builder *out, uint32_t words, uint32_t radix) {
    const uint32_t layers = layers_of(&NTT_ARITHMETIC, words), depth = radix / layers;
    const uint32_t apart = words / 2 / radix;
    source_define(out, "LAYER_STRIDE", solve(depth * apart, layers - 1, layers));
    source_define(out, "LAYER_SKEW", depth * solve(2 * depth * apart, layers - 1, layers));
    write_layer_table(out, layers, false);
    write_layer_table(out, layers, true);
    source_include(out, "ntt/layers.cl");
}

static void write_source(text_builder *out, uint32_t words, uint32_t outermost_radix,
                         uint32_t radix_set) {
    source_define(out, "RADIX_SET", radix_set);
    source_define(out, "ROOT_BITS_61", solve(words, 1, LARGE));
    source_define(out, "ROOT_BITS_31", solve(words, 1, SMALL));
    source_define(out, "SCALE_BITS", (uint32_t)__builtin_ctz(words / 2));
    source_include(out, "ntt/parts.cl vendor.cl monitor.cl ntt/m61.cl ntt/m31.cl ntt/numbers.cl");
    write_sixteenths(out);
    source_include(out, "ntt/butterflies.cl inverse.cl ntt/elements.cl ntt/carry.cl");
    if (layers_of(&NTT_ARITHMETIC, words) > 1) write_layers(out, words, outermost_radix);
}

static part_pair weight(uint32_t phase, uint32_t words, bool undoes_scaling) {
    (void)words, (void)undoes_scaling;
    return (part_pair){.whole = {phase}};
}

static part_pair word_sizes(uint32_t exponent, uint32_t words) {
    return (part_pair){.whole = {exponent % words, exponent / words}};
}

static double roundoff(uint32_t multiple_of_m61) { return ldexp(multiple_of_m61, -SMALL); }

/* That of 16 includes what its spilled registers cost. */
static unsigned butterfly_instructions(uint32_t radix) {
    static const unsigned short instructions[] = {
        [2] = 16,  [4] = 64,   [8] = 260, [16] = 1300, [3] = 130,
        [6] = 350, [12] = 800, [7] = 760, [9] = 1200,  [11] = 2000};
    return instructions[radix];
}

/* Integer instructions bound these kernels, about 1,600 for each element. So prefetching gains
 * nothing, and several passes in one kernel run slower. */
const arithmetic NTT_ARITHMETIC = {
    .kind = ENGINE_NTT,
    .plan_prefix = "ntt-",
    .has_layers = true,
    .lists_column_twiddles = true,
    .number_bytes = 24,
    .twiddle_bytes = sizeof(twiddle),
    .digit_bytes = sizeof(int64_t),
    .octave = OCTAVE,
    .max_bits_per_word = max_bits_per_word,
    .headroom_bits = headroom_bits,
    .proven_bits_per_word = proven_bits_per_word,
    .outermost_radices = EVEN_RADICES | ODD_RADICES,
    .product_radices = 1 << 2 | 1 << 4,
    .other_radices = EVEN_RADICES,
    .search = {.most_warps = 2,
               .most_third_radix = 16,
               .most_whole_row_radix = 8,
               .may_drop_padding = true},
    .effort = {butterfly_instructions,
               .carry_stage = 315,
               .first_stage = 130,
               .inner_stage = 115,
               .last_stage = 130,
               .product_stage = 270,
               .registers_per_number = 5.75,
               .other_registers = 60,
               .warp_instruction = 0.107,
               .serial_instruction = 0.56,
               .spilled_instruction = 0.28,
               .unshared_element = 1.35,
               .group_barrier_element = 0.055,
               .unpadded_element = 0.07,
               .streamed_element = 1.4,
               .narrow_row = 3.3,
               .streamed_row = 4.7,
               .handoff = 1700,
               .round = 4500,
               .launch = 9500},
    .write_source = write_source,
    .fill_twiddles = fill_twiddles,
    .weight = weight,
    .word_sizes = word_sizes,
    .roundoff = roundoff,
};
