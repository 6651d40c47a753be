// Weights, rounding and carries of single words.
//
// Word j of WORDS starts at bit ceil(p j / WORDS) and has the weight 2^(that bit - p j / WORDS),
// which lies in [1, 2). Digits and carries are whole numbers held in doubles. Below 2^51 all
// arithmetic on them is exact, and every word is checked against that bound on every iteration.

#define ROUNDER 0x1.8p52 // adding this to a number below 2^51 rounds it to an integer
#define EXPONENT_BITS 0x7ff0000000000000

// What the kernels know of p. The rest is in the table of weights.
typedef struct {
    double long_below; // a word with a smaller weight than this has one bit more
    double short_base; // 2^floor(p / WORDS)
} word_sizes;

typedef struct {
    double weight;
    double inverse_weight; // includes the scaling of the inverse transform
    double base, inverse_base;
} word_scale;

// The worst that one thread has seen.
typedef struct {
    uint roundoff; // as in device_status
    uint overflow; // any of the top 12 bits
} monitor;

INLINE uint high_half(double x) { return (uint)(as_ulong(x) >> 32); }

INLINE double add_to_exponent(double x, long bits) { return as_double(as_long(x) + bits); }

// A weight is the product of a factor for its row and one for its column, halved if that reaches
// 2. Both factors come as (weight, inverse). Only word 0 has a weight within 10^-9 of 1 or 2, and
// its factors are exact, so rounding cannot sway either comparison.
INLINE word_scale scale_of_word(double2 row, double2 column, word_sizes sizes) {
    const double product = row.x * column.x;
    const long excess = (as_long(product) & EXPONENT_BITS) - as_long(1.0);
    word_scale scale;
    scale.weight = add_to_exponent(product, -excess);
    scale.inverse_weight = add_to_exponent(row.y * column.y, excess);
    const uint base = high_half(sizes.short_base) + (scale.weight < sizes.long_below ? 1 << 20 : 0);
    scale.base = as_double(upsample(base, 0u));
    scale.inverse_base = as_double(upsample(2 * high_half(1.0) - base, 0u));
    return scale;
}

// The integer nearest to the unweighted x. Comparing bit patterns lets NaN count as the worst.
INLINE double round_word(double x, word_scale scale, monitor *seen) {
    const double shifted = fma(x, scale.inverse_weight, ROUNDER);
    const double nearest = shifted - ROUNDER;
    const double error = fma(x, scale.inverse_weight, -nearest);
    seen->roundoff = count_now(max(seen->roundoff, high_half(error) & 0x7fffffff));
    seen->overflow = count_now(seen->overflow | (high_half(shifted) ^ high_half(ROUNDER)));
    return nearest;
}

// Leaves a digit within half the base of zero, and returns the carry: word = digit + carry * base.
INLINE double split_word(double word, word_scale scale, double *carry) {
    *carry = fma(word, scale.inverse_base, ROUNDER) - ROUNDER;
    return fma(*carry, -scale.base, word);
}

// Adds a carry to a pair of digits. What the first cannot hold stays in the second: about
// sqrt(WORDS) / 6, which the least allowed word size keeps well below the base.
INLINE double2 absorb_carry(double2 digits, double carry, word_scale first) {
    const double digit = split_word(digits.x + carry, first, &carry);
    return (double2)(digit, digits.y + carry);
}

INLINE int2 digits_to_integers(double2 digits, monitor *seen) {
    if (!(fabs(digits.y) < 0x1p31)) seen->overflow = ~0u;
    return convert_int2_sat(digits);
}

INLINE void report(monitor seen, volatile global device_status *status) {
    if (seen.roundoff > status->roundoff) atomic_max(&status->roundoff, seen.roundoff);
    if (seen.overflow >> 20) atomic_or(&status->overflow, 1);
}

// The "- 2" of Lucas-Lehmer on a value that is shifted left by t bits, with t * WORDS held as
// word * p + remainder. Bit t is then bit remainder / WORDS of that word.
typedef struct {
    uint word, remainder;
    uint exponent; // p, or 0 to subtract nothing
} subtrahend;

// Squaring doubles the shift, modulo p.
INLINE subtrahend after_squaring(subtrahend two) {
    const bool wraps = 2 * two.remainder >= two.exponent;
    two.remainder = 2 * two.remainder - (wraps ? two.exponent : 0);
    two.word = (2 * two.word + wraps) % WORDS;
    return two;
}

// What to subtract from the two words of the element that holds bit t.
INLINE double2 amount_of(subtrahend two) {
    const double amount = two.exponent ? 2 << two.remainder / WORDS : 0;
    return two.word % 2 ? (double2)(0, amount) : (double2)(amount, 0);
}
