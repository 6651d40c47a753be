#include "engine/fft/lengths.h"

#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>

enum { SHORTEST = 64, CLOSELY_SPACED_FROM = 64 << 10, LONGEST = 80 << 20 };

/* Each octave in 128ths. The steps are under 7%, and every factor is a radix. */
static const uint32_t OCTAVE[] = {128, 135, 144, 150, 160, 168, 176, 180,
                                  192, 200, 208, 216, 224, 225, 240};

static const double FORCED_EXTRA_BITS = 0.6;

uint32_t fft_length_after(uint32_t words) {
    for (uint64_t start = SHORTEST; start <= LONGEST; start *= 2) {
        for (size_t i = 0; i < COUNT_OF(OCTAVE); i++) {
            const uint64_t length = start * OCTAVE[i] / 128;
            const bool listed = start >= CLOSELY_SPACED_FROM || OCTAVE[i] % 32 == 0;
            if (listed && length > words && length <= LONGEST) return (uint32_t)length;
        }
    }
    return 0;
}

uint32_t fft_length_for(uint32_t p) {
    uint32_t words = SHORTEST;
    while (words && fft_max_exponent(words) < p) words = fft_length_after(words);
    return words;
}

/* Fitted to measurements at every length (docs/accuracy.md). One more bit in each word makes the
 * round-off four times larger. */
static double max_bits_per_word(uint32_t words) { return 24.56 - 0.282 * log2(words); }

uint32_t fft_max_exponent(uint32_t words) { return (uint32_t)(words * max_bits_per_word(words)); }

/* A carry is spread over two words, and about sqrt(words) / 6 of it stays in the second. Unless
 * that is small beside a digit, the words grow from one iteration to the next. */
uint32_t fft_min_exponent(uint32_t words) { return (uint32_t)ceil(words * (log2(words) / 2 + 2)); }

bool fft_length_check(uint32_t words, uint32_t p, failure *why) {
    const char *fault = NULL;
    if (words == 0 || fft_length_after(words - 1) != words) {
        fault = "is not in the table of lengths";
    } else if (p > words * (max_bits_per_word(words) + FORCED_EXTRA_BITS)) {
        fault = "is too short";
    } else if (p < fft_min_exponent(words)) {
        fault = "is too long";
    }
    if (!fault) return true;
    const uint32_t usual = fft_length_for(p);
    return fail_input(why, "length %s %s; for exponent %" PRIu32 " use %s or %s, or drop -f",
                      length_text(words).text, fault, p, length_text(usual).text,
                      length_text(fft_length_after(usual)).text);
}
