#include "engine/device/words.h"

#include <string.h>

device_plan plan_for_modulus(device_plan plan, modulus m, bool checks_sums) {
    plan.is_negacyclic = m.is_plus_one;
    plan.wide_prime = m.is_plus_one && checks_sums ? wide_prime_for(m, plan_length(&plan)) : 0;
    return plan;
}

word_layout layout_of(const device_plan *plan, uint32_t exponent) {
    const modulus m = {exponent, plan->is_negacyclic};
    return (word_layout){.numbers = plan->numbers,
                         .exponent = exponent,
                         .words = plan_length(plan),
                         .height = radices_length(plan->columns.stages),
                         .bands = plan_bands(plan),
                         .first_word = plan_first_word(plan),
                         .is_negacyclic = plan->is_negacyclic,
                         .field = check_field_of(m, plan_length(plan), plan->wide_prime)};
}

static modulus modulus_of(word_layout layout) {
    return (modulus){layout.exponent, layout.is_negacyclic};
}

static int sign_at(word_layout layout, uint32_t position) {
    if (!layout.is_negacyclic) return 1;
    const uint32_t apart = layout.words / layers_of(layout.numbers, layout.words);
    const uint32_t further = position < layout.first_word ? position + layout.words : position;
    return (further / apart - layout.first_word / apart) % 2 ? -1 : 1;
}

size_t layout_carry_bytes(word_layout layout) {
    return (size_t)layout.height * layout.bands * sizeof(int64_t);
}

static size_t digit_bytes(word_layout layout) {
    return (size_t)layout.words * layout.numbers->digit_bytes;
}

size_t layout_register_bytes(word_layout layout) {
    return digit_bytes(layout) + layout_carry_bytes(layout);
}

static inline int64_t get_digit(const void *image, size_t j, bool wide) {
    return wide ? ((const int64_t *)image)[j] : ((const int32_t *)image)[j];
}

static inline void set_digit(void *image, size_t j, bool wide, int64_t digit) {
    if (wide) {
        ((int64_t *)image)[j] = digit;
    } else {
        ((int32_t *)image)[j] = (int32_t)digit;
    }
}

static bool has_wide_digits(word_layout layout) {
    return layout.numbers->digit_bytes == sizeof(int64_t);
}

static uint32_t band_words(word_layout layout) {
    return layout.words / layout.height / layout.bands;
}

/* The carry that has yet to enter a word. Only the first of a band's row has one. */
static int64_t pending_carry(word_layout layout, const void *image, uint32_t position) {
    if (position % band_words(layout)) return 0;
    const size_t row = position / band_words(layout) / layout.bands;
    const size_t band = position / band_words(layout) % layout.bands;
    return get_digit((const char *)image + digit_bytes(layout), band * layout.height + row, true);
}

static inline uint32_t position_of(word_layout layout, uint32_t word) {
    const uint32_t position = layout.first_word + word;
    return position < layout.words ? position : position - layout.words;
}

/* A register that is corrupt may hold anything, so its sums must be able to wrap round. */
static inline int64_t wrapping_sum(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline uint64_t low_bits(uint64_t x, uint32_t count) {
    return x & ((UINT64_C(1) << count) - 1);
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

static inline int64_t with_sign(int64_t x, int sign) {
    return (int64_t)((uint64_t)x * (uint64_t)sign);
}

/* The words from this one up to the end of its band's row, which have one sign and one pending
 * carry. */
typedef struct {
    uint32_t position, end;
    int sign;
} word_run;

static word_run run_from(word_layout layout, uint32_t word) {
    const uint32_t position = position_of(layout, word), size = band_words(layout);
    return (word_run){position, SMALLER(word + size - position % size, layout.words),
                      sign_at(layout, position)};
}

static void give_signs(word_layout layout, void *image) {
    const bool wide = has_wide_digits(layout);
    for (uint32_t word = 0; word < layout.words;) {
        word_run run = run_from(layout, word);
        for (; word < run.end; word++, run.position++)
            set_digit(image, run.position, wide, run.sign * get_digit(image, run.position, wide));
    }
}

void words_from_residue(word_layout layout, void *image, const mpz_t value) {
    const bool wide = has_wide_digits(layout);
    const mp_limb_t *limbs = mpz_limbs_read(value);
    const size_t limb_count = mpz_size(value);
    size_walk walk = first_size(layout);
    uint32_t start = 0;
    int64_t carry = 0;
    for (uint32_t j = 0; j < layout.words; j++) {
        const uint32_t bits = next_size(&walk), limb = start / 64, offset = start % 64;
        const uint64_t low = limb < limb_count ? limbs[limb] : 0;
        const uint64_t high = limb + 1 < limb_count ? limbs[limb + 1] : 0;
        const int64_t field = (int64_t)low_bits(low >> offset | high << 1 << (63 - offset), bits);
        /* A field whose top bit is set borrows from the next, which centres the digits on 0. */
        const int64_t borrow = field >> (bits - 1);
        set_digit(image, position_of(layout, j), wide, field + carry - (borrow << bits));
        carry = borrow;
        start += bits;
    }
    if (layout.is_negacyclic) carry = -carry - mpz_tstbit(value, layout.exponent);
    set_digit(image, layout.first_word, wide, get_digit(image, layout.first_word, wide) + carry);
    if (layout.is_negacyclic) give_signs(layout, image);
    memset((char *)image + digit_bytes(layout), 0, layout_carry_bytes(layout));
}

void words_to_residue(word_layout layout, mpz_t value, const void *image) {
    const bool wide = has_wide_digits(layout);
    const mp_size_t limb_count = (mp_size_t)(layout.exponent / 64) + 1;
    mp_limb_t *limb = mpz_limbs_write(value, limb_count);
    size_walk walk = first_size(layout);
    uint64_t buffer = 0;
    uint32_t buffered = 0;
    int64_t carry = 0;

    for (uint32_t word = 0; word < layout.words;) {
        word_run run = run_from(layout, word);
        carry =
            wrapping_sum(carry, with_sign(pending_carry(layout, image, run.position), run.sign));
        for (; word < run.end; word++) {
            const uint32_t bits = next_size(&walk);
            carry =
                wrapping_sum(carry, with_sign(get_digit(image, run.position++, wide), run.sign));
            const uint64_t field = low_bits((uint64_t)carry, bits);
            carry >>= bits;
            *limb = buffer |= field << buffered;
            buffered += bits;
            const uint32_t full = buffered / 64;
            buffered %= 64;
            limb += full;
            buffer = full ? field >> (bits - buffered) : buffer;
        }
    }
    *limb = buffer;
    mpz_limbs_finish(value, limb_count);
    residue_add(value, with_sign(carry, layout.is_negacyclic ? -1 : 1), modulus_of(layout));
}

static uint64_t word_start(word_layout layout, uint64_t word) {
    return DIVIDE_UP(word * layout.exponent, layout.words);
}

void words_to_window(word_layout layout, mpz_t window, const void *image, uint32_t first_bit,
                     uint32_t count) {
    const uint64_t lowest = (uint64_t)first_bit * layout.words / layout.exponent;
    const uint64_t origin = word_start(layout, lowest);
    AUTO_INTEGER(term);
    mpz_set_ui(window, 0);
    for (uint64_t word = lowest; word_start(layout, word) < first_bit + count; word++) {
        const uint32_t position = position_of(layout, (uint32_t)(word % layout.words));
        const int64_t carry = pending_carry(layout, image, position);
        mpz_set_ui(term, 0);
        integer_add(term, wrapping_sum(get_digit(image, position, has_wide_digits(layout)), carry));
        mpz_mul_2exp(term, term, (mp_bitcnt_t)(word_start(layout, word) - origin));
        mpz_add(window, window, term);
    }
    mpz_fdiv_q_2exp(window, window, (mp_bitcnt_t)(first_bit - origin));
    mpz_fdiv_r_2exp(window, window, count);
}

/* With s(j) the bit at which word j starts, its factor in the check is u(j) = 2^s(j) step^j. A
 * pending carry has left the word before, and so counts 1 / step times that.
 *
 * The sum with the plain factors 2^s(j) is the value plus some k M, and its lowest 64 bits give k.
 * Both sums go by Horner's rule, which leaves them divided by the factor of word n. In the first,
 * that is 1, or -1 modulo 2^p + 1. */
small_residue words_sum(word_layout layout, const void *image, const mpz_t value) {
    const bool wide = has_wide_digits(layout);
    const check_field f = layout.field;
    const int wrap = layout.is_negacyclic ? -1 : 1;
    size_walk walk = first_size(layout);
    const int64_t back = field_power(f, f.step, -1);
    int64_t plain_step[2], step[2]; /* for a short word and a long one */
    for (uint32_t is_long = 0; is_long < 2; is_long++) {
        const int64_t bits = walk.short_bits + is_long;
        plain_step[is_long] = root_of_two_power(1, -bits);
        step[is_long] = in_field(f, field_power(f, 2, -bits) * back);
    }

    int64_t sum = 0, plain_sum = 0;
    uint64_t lowest_bits = 0;
    for (uint32_t word = 0, start = 0; word < layout.words;) {
        word_run run = run_from(layout, word);
        const int64_t carry = with_sign(pending_carry(layout, image, run.position), run.sign);
        sum += in_field(f, in_field(f, carry) * back);
        plain_sum += mod_q(carry);
        if (start < 64) lowest_bits += (uint64_t)carry << start;
        for (; word < run.end; word++) {
            const int64_t digit = with_sign(get_digit(image, run.position++, wide), run.sign);
            const uint32_t bits = next_size(&walk), is_long = bits - walk.short_bits;
            sum = remainder_by(f, (sum + remainder_by(f, digit)) * step[is_long]);
            plain_sum = (plain_sum + digit % CHECK_PRIME) * plain_step[is_long] % CHECK_PRIME;
            if (start < 64) lowest_bits += (uint64_t)digit << start;
            start += bits;
        }
    }
    const small_residue k =
        mod_q(with_sign((int64_t)(residue_low_bits(value) - lowest_bits), wrap));
    const small_residue m_mod_q = modulus_mod_q(modulus_of(layout));
    const bool agrees = mod_q(plain_sum * (m_mod_q + wrap) - k * m_mod_q) == integer_mod_q(value);
    return agrees ? in_field(f, wrap * sum) : NO_SUM;
}

adjustment minus_two_at(word_layout layout, uint32_t shift) {
    const uint64_t scaled = (uint64_t)shift * layout.words;
    return (adjustment){position_of(layout, (uint32_t)(scaled / layout.exponent)),
                        (uint32_t)(scaled % layout.exponent), layout.exponent, 0};
}
