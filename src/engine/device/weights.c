#include "engine/device/weights.h"

/* Positions in the matrix, `stride` apart. They count from the one that word 0 has among them, so
 * that each of its factors is exactly 1. */
typedef struct {
    uint32_t count, stride, origin;
} positions;

static positions about_word_zero(word_layout layout, uint32_t count, uint32_t stride) {
    return (positions){count, stride, layout.first_word / stride % count};
}

static uint32_t row_words(word_layout layout) { return layout.words / layout.height; }

static positions steps_of(word_layout layout, uint32_t first_radix) {
    return (positions){first_radix, layout.words / first_radix, 0};
}

/* Word j has the phase -p j mod n. */
static uint32_t phase_at(word_layout layout, positions all, uint32_t i) {
    const uint64_t n = layout.words, word = n + (uint64_t)i * all.stride - all.origin * all.stride;
    return (uint32_t)(word * (n - layout.exponent % n) % n);
}

static part_pair *fill_weights(word_layout layout, positions all, bool undoes_scaling,
                               part_pair *table) {
    for (uint32_t i = 0; i < all.count; i++)
        *table++ = layout.numbers->weight(phase_at(layout, all, i), layout.words, undoes_scaling);
    return table;
}

size_t weight_table_count(word_layout layout, uint32_t first_radix) {
    return first_radix + layout.height / first_radix + row_words(layout);
}

void weight_table_fill(word_layout layout, uint32_t first_radix, part_pair *table) {
    const positions rows = about_word_zero(layout, layout.height / first_radix, row_words(layout));
    table = fill_weights(layout, steps_of(layout, first_radix), false, table);
    table = fill_weights(layout, rows, false, table);
    fill_weights(layout, about_word_zero(layout, row_words(layout), 1), true, table);
}

/* The words before word 0 count back from it. */
static int64_t factor_at(word_layout layout, positions all, uint32_t i) {
    const check_field f = layout.field;
    const int64_t word = ((int64_t)i - all.origin) * all.stride;
    const int64_t bit = (word * layout.exponent + phase_at(layout, all, i)) / layout.words;
    return in_field(f, field_power(f, 2, bit) * field_power(f, f.step, word));
}

/* Modulo 2^p + 1, a factor changes its sign at each seam, as the digits do. */
static int64_t signed_factor_at(word_layout layout, positions all, uint32_t i) {
    const uint32_t apart = all.count / layers_of(layout.numbers, layout.words);
    const bool is_negated = layout.is_negacyclic && (i / apart + all.origin / apart) % 2;
    return in_field(layout.field, (is_negated ? -1 : 1) * factor_at(layout, all, i));
}

size_t factor_table_count(word_layout layout) { return row_words(layout) + layout.height; }

/* The kernels divide by 2^32 three times, or for a wide prime five; and double twice. */
void factor_table_fill(word_layout layout, int32_t *table) {
    const check_field f = layout.field;
    const positions words = about_word_zero(layout, row_words(layout), 1),
                    rows = about_word_zero(layout, layout.height, row_words(layout));
    const int64_t make_up = field_power(f, 2, (is_wide(f) ? 5 : 3) * 32 - 2);
    for (uint32_t i = 0; i < words.count; i++)
        *table++ = centred_in_field(f, factor_at(layout, words, i));
    for (uint32_t i = 0; i < rows.count; i++)
        *table++ = centred_in_field(f, in_field(f, make_up * signed_factor_at(layout, rows, i)));
}

void step_factors_fill(word_layout layout, uint32_t first_radix, uint64_t *steps) {
    for (uint32_t i = 0; i < first_radix; i++) {
        const int64_t factor = signed_factor_at(layout, steps_of(layout, first_radix), i);
        steps[i] = is_wide(layout.field) ? (uint64_t)(2LL * centred_in_field(layout.field, factor))
                                         : layout.numbers->step_factor(factor);
    }
}
