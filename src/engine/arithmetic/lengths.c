#include "engine/arithmetic/lengths.h"

#include <math.h>

enum { SHORTEST = 64, CLOSELY_SPACED_FROM = 64 << 10, LONGEST_BYTES = 640 << 20 };

static const double FORCED_EXTRA_BITS = 0.6;

uint32_t length_after(const arithmetic *numbers, uint32_t words) {
    const uint64_t longest = LONGEST_BYTES / (numbers->number_bytes / 2);
    for (uint64_t start = SHORTEST; start <= longest; start *= 2) {
        for (const uint32_t *step = numbers->octave; *step; step++) {
            const uint64_t length = start * *step / 128;
            const bool listed = start >= CLOSELY_SPACED_FROM || *step % 32 == 0;
            if (listed && length > words && length <= longest) return (uint32_t)length;
        }
    }
    return 0;
}

uint32_t length_for(const arithmetic *numbers, uint32_t p) {
    uint32_t words = SHORTEST;
    while (words && length_max_exponent(numbers, words) < p) words = length_after(numbers, words);
    return words;
}

uint32_t length_for_sums(const arithmetic *numbers, uint32_t words, uint32_t p, uint32_t terms) {
    while (words && p > words * (numbers->max_bits_per_word(words) - numbers->headroom_bits(terms)))
        words = length_after(numbers, words);
    return words && length_min_exponent(words) <= p ? words : 0;
}

uint32_t length_max_exponent(const arithmetic *numbers, uint32_t words) {
    return (uint32_t)(words * numbers->max_bits_per_word(words));
}

uint32_t length_most_forced_exponent(const arithmetic *numbers, uint32_t words) {
    return (uint32_t)(words * (numbers->max_bits_per_word(words) + FORCED_EXTRA_BITS));
}

/* A carry is spread over two words, and about sqrt(words) / 6 of it stays in the second. Unless
 * that is small beside a digit, the words grow from one iteration to the next. */
uint32_t length_min_exponent(uint32_t words) {
    return (uint32_t)ceil(words * (log2(words) / 2 + 2));
}

uint32_t length_exponent_at_most(const arithmetic *numbers, uint32_t words, uint32_t p) {
    return SMALLER(p, length_max_exponent(numbers, words));
}

uint32_t length_safer_than(const arithmetic *numbers, uint32_t words, uint32_t p) {
    const uint32_t longer = length_after(numbers, words);
    const bool is_proven = p <= words * numbers->proven_bits_per_word(words);
    return longer && !is_proven && length_min_exponent(longer) <= p ? longer : 0;
}

uint32_t length_for_factoring(const arithmetic *numbers, uint32_t words, uint32_t p) {
    const uint32_t longer = length_after(numbers, words);
    return layers_of(numbers, words) == 11 && longer && length_min_exponent(longer) <= p ? longer
                                                                                         : words;
}

uint32_t length_quick_to_build(const arithmetic *numbers, uint32_t words, uint32_t p) {
    uint32_t longer = words;
    while (longer && layers_of(numbers, longer) > 3) longer = length_after(numbers, longer);
    return longer && length_min_exponent(longer) <= p ? longer : words;
}

bool length_check(const arithmetic *numbers, uint32_t words, uint32_t p, failure *why) {
    const char *fault = NULL;
    if (words == 0 || length_after(numbers, words - 1) != words) {
        fault = "is not in the table of lengths";
    } else if (p > length_most_forced_exponent(numbers, words)) {
        fault = "is too short";
    } else if (p < length_min_exponent(words)) {
        fault = "is too long";
    }
    if (!fault) return true;
    const uint32_t usual = length_for(numbers, p), next = length_after(numbers, usual);
    return fail_input(why, "length %s %s; for exponent %u on --engine %s use %s%s%s, or drop -f",
                      length_text(words).text, fault, p, engine_kind_name(numbers->kind),
                      length_text(usual).text, next ? " or " : "",
                      next ? length_text(next).text : "");
}
