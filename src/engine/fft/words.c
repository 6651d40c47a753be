#include "engine/fft/words.h"

#include "base/memory.h"
#include "engine/residue.h"

#include <math.h>
#include <string.h>

word_layout layout_of(const fft_plan *plan, uint32_t exponent) {
    return (word_layout){exponent, plan_length(plan), radices_length(plan->columns.stages),
                         plan_bands(plan)};
}

size_t layout_carry_bytes(word_layout layout) {
    return (size_t)layout.height * layout.bands * sizeof(double);
}

size_t layout_register_bytes(word_layout layout) {
    return layout.words * sizeof(int32_t) + layout_carry_bytes(layout);
}

/* Steps through the sizes of the words. Word j is long if -p j mod n is below p mod n. */
typedef struct {
    uint32_t phase, words, short_bits, long_words;
} size_walk;

static size_walk first_size(word_layout layout) {
    return (size_walk){0, layout.words, layout.exponent / layout.words,
                       layout.exponent % layout.words};
}

static inline uint32_t next_size(size_walk *walk) {
    const uint32_t is_long = walk->phase < walk->long_words;
    walk->phase += (-is_long & walk->words) - walk->long_words;
    return walk->short_bits + is_long;
}

void words_from_residue(word_layout layout, void *image, const mpz_t value) {
    int32_t *digits = image;
    const mp_limb_t *limbs = mpz_limbs_read(value);
    const size_t limb_count = mpz_size(value);
    size_walk walk = first_size(layout);
    uint32_t position = 0, carry = 0;
    for (uint32_t j = 0; j < layout.words; j++) {
        const uint32_t bits = next_size(&walk), limb = position / 64, offset = position % 64;
        const uint64_t low = limb < limb_count ? limbs[limb] : 0;
        const uint64_t high = limb + 1 < limb_count ? limbs[limb + 1] : 0;
        const uint32_t field =
            (uint32_t)(low >> offset | high << 1 << (63 - offset)) & ((1u << bits) - 1);
        /* A field whose top bit is set borrows from the next, which centres the digits on 0. */
        const uint32_t borrow = field >> (bits - 1);
        digits[j] = (int32_t)(field + carry) - (int32_t)(borrow << bits);
        carry = borrow;
        position += bits;
    }
    digits[0] += (int32_t)carry;
    memset(digits + layout.words, 0, layout_carry_bytes(layout));
}

bool words_to_residue(word_layout layout, mpz_t value, const void *image) {
    const int32_t *digit = image;
    const double *pending = (const void *)(digit + layout.words);
    const uint32_t band_words = layout.words / layout.height / layout.bands;
    const mp_size_t limb_count = layout.exponent / 64 + 1;
    mp_limb_t *limb = mpz_limbs_write(value, limb_count);
    size_walk walk = first_size(layout);
    uint64_t buffer = 0;
    uint32_t buffered = 0;
    int64_t carry = 0;
    bool in_range = true;

    for (uint32_t row = 0; row < layout.height; row++) {
        for (uint32_t band = 0; band < layout.bands; band++) {
            const double incoming = pending[(size_t)band * layout.height + row];
            in_range = in_range && fabs(incoming) < 0x1p51;
            carry += in_range ? (int64_t)incoming : 0;
            for (uint32_t j = 0; j < band_words; j++) {
                const uint32_t bits = next_size(&walk);
                carry += *digit++;
                const uint64_t field = (uint64_t)carry & ((1u << bits) - 1);
                carry >>= bits;
                *limb = buffer |= field << buffered;
                buffered += bits;
                const uint32_t full = buffered / 64;
                buffered %= 64;
                limb += full;
                buffer = full ? field >> (bits - buffered) : buffer;
            }
        }
    }
    *limb = buffer;
    mpz_limbs_finish(value, limb_count);
    residue_add(value, carry, layout.exponent);
    return in_range;
}

static uint64_t word_start(word_layout layout, uint64_t word) {
    return DIVIDE_UP(word * layout.exponent, layout.words);
}

void words_to_window(word_layout layout, mpz_t window, const void *image, uint32_t first_bit,
                     uint32_t count) {
    const int32_t *digits = image;
    const double *pending = (const void *)(digits + layout.words);
    const uint32_t row_words = layout.words / layout.height, band_words = row_words / layout.bands;
    const uint64_t first_word = (uint64_t)first_bit * layout.words / layout.exponent;
    const uint64_t origin = word_start(layout, first_word);
    mpz_t term;
    mpz_init(term);
    mpz_set_ui(window, 0);
    for (uint64_t word = first_word; word_start(layout, word) < first_bit + count; word++) {
        const uint64_t j = word % layout.words;
        const double carry =
            j % band_words ? 0
                           : pending[j % row_words / band_words * layout.height + j / row_words];
        mpz_set_d(term, digits[j] + (isfinite(carry) ? carry : 0));
        mpz_mul_2exp(term, term, word_start(layout, word) - origin);
        mpz_add(window, window, term);
    }
    mpz_fdiv_q_2exp(window, window, first_bit - origin);
    mpz_fdiv_r_2exp(window, window, count);
    mpz_clear(term);
}

static weight_factor factor_of_word(word_layout layout, uint64_t word, uint32_t divisor) {
    const uint64_t phase = word * (layout.words - layout.exponent % layout.words) % layout.words;
    const long double weight = exp2l((long double)phase / layout.words);
    return (weight_factor){(double)weight, (double)(1 / (weight * divisor))};
}

size_t weight_table_count(word_layout layout, uint32_t first_radix) {
    return first_radix + layout.height / first_radix + layout.words / layout.height;
}

void weight_table_fill(word_layout layout, uint32_t first_radix, weight_factor *table) {
    const uint32_t row_words = layout.words / layout.height, places = layout.height / first_radix;
    for (uint64_t row = 0; row < layout.height; row += places)
        *table++ = factor_of_word(layout, row * row_words, 1);
    for (uint64_t row = 0; row < places; row++)
        *table++ = factor_of_word(layout, row * row_words, 1);
    for (uint32_t word = 0; word < row_words; word++)
        *table++ = factor_of_word(layout, word, layout.words / 2);
}

word_sizes word_sizes_of(word_layout layout) {
    const size_walk walk = first_size(layout);
    return (word_sizes){exp2((walk.long_words - 0.5) / layout.words), exp2(walk.short_bits)};
}

subtrahend subtrahend_at(word_layout layout, uint32_t shift) {
    const uint64_t scaled = (uint64_t)shift * layout.words;
    return (subtrahend){(uint32_t)(scaled / layout.exponent), (uint32_t)(scaled % layout.exponent),
                        layout.exponent};
}
