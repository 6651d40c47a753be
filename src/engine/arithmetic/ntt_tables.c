#include "engine/arithmetic/ntt_tables.h"

#include "engine/arithmetic/lengths.h"
#include "fft/butterflies.h"
#include "opencl/build.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

/* Gaussian integers modulo a Mersenne prime q = 2^bits - 1, for bits = 31 or 61. */

typedef struct {
    uint64_t x, y;
} gaussian;

__extension__ typedef unsigned __int128 wide;

static uint64_t field_modulus(unsigned bits) { return (UINT64_C(1) << bits) - 1; }

static uint64_t add(uint64_t a, uint64_t b, unsigned bits) {
    const uint64_t q = field_modulus(bits);
    return a + b >= q ? a + b - q : a + b;
}

static uint64_t field_multiply(uint64_t a, uint64_t b, unsigned bits) {
    const wide product = (wide)a * b;
    return add((uint64_t)product & field_modulus(bits), (uint64_t)(product >> bits), bits);
}

static gaussian gaussian_multiply(gaussian a, gaussian b, unsigned bits) {
    const uint64_t minus_y = field_modulus(bits) - a.y;
    return (gaussian){add(field_multiply(a.x, b.x, bits), field_multiply(minus_y, b.y, bits), bits),
                      add(field_multiply(a.x, b.y, bits), field_multiply(a.y, b.x, bits), bits)};
}

static gaussian gaussian_power(gaussian a, uint64_t power, unsigned bits) {
    gaussian result = {1, 0};
    for (; power; power /= 2, a = gaussian_multiply(a, a, bits)) {
        if (power % 2) result = gaussian_multiply(result, a, bits);
    }
    return result;
}

static uint64_t field_inverse(uint64_t a, unsigned bits) {
    return gaussian_power((gaussian){a, 0}, field_modulus(bits) - 2, bits).x;
}

/* The field has (q - 1) 2^bits units, so a (q - 1)th power has an order that divides 2^bits. One
 * such power in eight has the full order and the right eighth root. */
/* A root of unity of order 2^order_bits >= 8, whose power of order 8 is (1 - i) / sqrt(2). */
static gaussian field_even_root(unsigned order_bits, unsigned bits) {
    const uint64_t q = field_modulus(bits), root_half = UINT64_C(1) << bits / 2;
    for (gaussian seed = {1, 1};; seed.x++) {
        const gaussian root = gaussian_power(gaussian_power(seed, q - 1, bits),
                                             UINT64_C(1) << (bits - order_bits), bits);
        const gaussian eighth = gaussian_power(root, UINT64_C(1) << (order_bits - 3), bits);
        if (eighth.x == root_half && eighth.y == q - root_half) return root;
    }
}

/* A real root of unity whose order is a power of an odd prime, and divides q - 1. */
static uint64_t field_odd_root(uint32_t order, unsigned bits) {
    uint32_t prime = 3;
    while (order % prime != 0) prime += 2;
    for (gaussian seed = {2, 0};; seed.x++) {
        const gaussian root = gaussian_power(seed, (field_modulus(bits) - 1) / order, bits);
        if (gaussian_power(root, order / prime, bits).x != 1) return root.x;
    }
}

enum { LARGE = 61, SMALL = 31, LIMB_BITS = 30 };

/* The x for which a x = target modulo a small modulus. */
static uint32_t solve(uint32_t a, uint32_t target, uint32_t n) {
    uint32_t x = 0;
    while (a % n * x % n != target % n) x++;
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

/* As in kernels/ntt/m31.cl: centred, and doubled. */
static int32_t small_factor(uint64_t small) {
    const int64_t q = (int64_t)field_modulus(SMALL), x = (int64_t)small;
    return (int32_t)(2 * (x > q / 2 ? x - q : x));
}

/* The `exact` parts of kernels/ntt/numbers.cl. */
typedef struct {
    limbs s, c_minus_s, c_plus_s;
    int32_t small[2];
} exact_twiddle;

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

static exact_twiddle exact_twiddle_of(root_index root) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_root_powers);
    const gaussian a = root_in_field(root, 0), b = root_in_field(root, 1);
    return (exact_twiddle){limbs_of(a.y),
                           limbs_of(a.x + field_modulus(LARGE) - a.y),
                           limbs_of(a.x + a.y),
                           {small_factor(b.x), small_factor(b.y)}};
}

/* An estimate follows the exact parts, or takes the place of the small one. */
void ntt_fill_twiddles(const arithmetic *numbers, void *table, const root_index *roots,
                       size_t count) {
    const size_t estimate_at =
        numbers->has_m31 ? sizeof(exact_twiddle) : offsetof(exact_twiddle, small);
    for (size_t i = 0; i < count; i++) {
        char *twiddle = (char *)table + i * numbers->twiddle_bytes;
        const exact_twiddle exact = exact_twiddle_of(roots[i]);
        memcpy(twiddle, &exact, sizeof exact);
        if (!numbers->has_estimate) continue;
        const precise_root root = root_of_unity(roots[i].k, roots[i].n);
        const float estimate[] = {(float)root.cosine, (float)root.sine};
        memcpy(twiddle + estimate_at, estimate, sizeof estimate);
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
            text_add(out, "{(limbs)(%" PRId32 ", %" PRId32 "), %" PRId32 "}, ", large.low,
                     large.high, small_factor(layer_constant(layers, power, sine, divisor, SMALL)));
        }
        text_add(out, "},\n");
    }
    text_add(out, "};\n");
}

static void write_twiddle(text_builder *out, root_index root) {
    const exact_twiddle w = exact_twiddle_of(root);
    text_add(out, "    (int8)(%d, %d, %d, %d, %d, %d, %d, %d),\n", w.s.low, w.s.high,
             w.c_minus_s.low, w.c_minus_s.high, w.c_plus_s.low, w.c_plus_s.high, w.small[0],
             w.small[1]);
}

/* The powers k = 1, 3 and 9 of the root of order 16, each at k / 3. */
static void write_sixteenths(text_builder *out) {
    static const uint32_t POWERS[] = {1, 3, 0, 9};
    text_add(out, "constant int8 SIXTEENTHS[] = {\n");
    for (size_t i = 0; i < 4; i++) write_twiddle(out, (root_index){POWERS[i], 16});
    text_add(out, "};\n");
}

static void write_twists(text_builder *out, uint32_t depth) {
    text_add(out, "constant int8 TWISTS[] = {\n");
    for (uint32_t k = 0; k < depth; k++) write_twiddle(out, (root_index){k, 2 * depth});
    text_add(out, "};\nconstant float2 TWIST_ESTIMATES[] = {\n");
    for (uint32_t k = 0; k < depth; k++) {
        const precise_root root = root_of_unity(k, 2ULL * depth);
        text_add(out, "    (float2)(%af, %af),\n", (float)root.cosine, (float)root.sine);
    }
    text_add(out, "};\n");
}

/* Element j holds words 2j and 2j + 1, and a butterfly's inputs are `apart` elements apart. */
static void write_layers(text_builder *out, uint32_t words, uint32_t layers, uint32_t radix) {
    const uint32_t depth = radix / layers;
    const uint32_t apart = words / 2 / radix;
    source_define(out, "LAYER_STRIDE", solve(depth * apart, layers - 1, layers));
    source_define(out, "LAYER_SKEW", depth * solve(2 * depth * apart, layers - 1, layers));
    write_layer_table(out, layers, false);
    write_layer_table(out, layers, true);
    source_include(out, "ntt/layers.cl");
}

/* What is left of a digit must fit in an int. One that a "- 2" has made longer is below 3 * 2^b,
 * for b the size of a short word. */
static uint32_t estimate_shift(const arithmetic *numbers, uint32_t words) {
    return length_most_forced_exponent(numbers, words) / words + 2 - 31;
}

void ntt_write_source(const arithmetic *numbers, text_builder *out, source_shape shape) {
    const uint32_t words = shape.words, layers = layers_of(numbers, words);
    source_define(out, "WITH_M31", numbers->has_m31);
    source_define(out, "WITH_ESTIMATE", numbers->has_estimate);
    source_define(out, "ESTIMATE_SHIFT", estimate_shift(numbers, words));
    source_define(out, "RADIX_SET", shape.radix_set);
    source_define(out, "ROOT_BITS_61", solve(words, 1, LARGE));
    source_define(out, "ROOT_BITS_31", solve(words, 1, SMALL));
    source_define(out, "SCALE_BITS", (uint32_t)__builtin_ctz(words / 2));
    source_include(out, "ntt/parts.cl vendor/hints.cl vendor/memory.cl monitor.cl");
    source_include(out, "ntt/m61.cl ntt/m31.cl ntt/numbers.cl");
    write_sixteenths(out);
    if (shape.twist_depth) write_twists(out, shape.twist_depth);
    source_include(out, "ntt/butterflies.cl inverse.cl twist.cl ntt/elements.cl ntt/carry.cl");
    if (layers > 1) write_layers(out, words, layers, shape.outermost_radix);
}

part_pair ntt_weight(uint32_t phase, uint32_t words, bool undoes_scaling) {
    (void)undoes_scaling; /* the kernels do that */
    const double factor = exp2((double)phase / words);
    part_pair weight = {.whole = {phase}};
    weight.single[2] = (float)factor;
    weight.single[3] = (float)(1 / factor);
    return weight;
}

part_pair ntt_word_sizes(uint32_t exponent, uint32_t words) {
    return (part_pair){.whole = {exponent % words, exponent / words}};
}

uint64_t ntt_step_factor(small_residue factor) {
    return 2 * (uint64_t)(factor | mod_q(factor << 32) << 32);
}
