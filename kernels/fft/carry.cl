// Weights, rounding and carries in floating point.
//
// Word j of WORDS starts at bit ceil(p j / WORDS) and has the weight 2^(that bit - p j / WORDS),
// which lies in [1, 2). Digits and carries are whole numbers held in doubles. Below 2^51 all
// arithmetic on them is exact, and every word is checked against that bound on every iteration.

#define ROUNDER 0x1.8p52 // adding this to a number below 2^51 rounds it to an integer

// High halves of doubles.
#define ONE_HIGH 0x3ff00000u
#define TWO_HIGH 0x40000000u
#define ROUNDER_HIGH 0x43380000u
#define EXPONENT_UNIT 0x100000u

// The sizes of the words. All else that depends on p is in the table of weights.
typedef struct {
    double long_below; // a word with a smaller weight than this has one bit more
    double short_base; // 2^floor(p / WORDS)
} word_sizes;

typedef struct {
    double weight;
    double inverse_weight; // includes the scaling of the inverse transform
    double base, inverse_base;
} word_scale;

typedef int stored_digit;
typedef int2 stored_digits;

INLINE uint high_half(double x) { return halves(x).y; }

// Weights multiply as the numbers of their words add, and are halved when they reach 2. Each comes
// as (weight, inverse). The host keeps every weight at least 10^-9 away from 1, 2 and `long_below`
// (src/engine/arithmetic/fft.c), so rounding cannot sway a comparison.
INLINE uint halvings_of(double2 a, double2 b) { // 0 or 1
    return opaque_uint(high_half(a.x * b.x) / TWO_HIGH);
}

INLINE double2 join_weights(double2 a, double2 b) {
    const double2 product = a * b;
    const uint2 weight = halves(product.x), inverse = halves(product.y);
    const uint halvings = halvings_of(a, b);
    return (double2)(from_halves(weight.x, weight.y - halvings * EXPONENT_UNIT),
                     from_halves(inverse.x, inverse.y + halvings * EXPONENT_UNIT));
}

INLINE word_scale scale_of_word(double2 weight, word_sizes sizes) {
    const uint short_base = high_half(sizes.short_base);
    const uint base = weight.x < sizes.long_below ? short_base + EXPONENT_UNIT : short_base;
    const word_scale scale = {weight.x, weight.y, from_halves(0, base),
                              from_halves(0, 2 * ONE_HIGH - base)};
    return scale;
}

// The integer nearest to the unweighted x. The round-off is kept as the high half of its double,
// which lets NaN count as the worst.
INLINE double round_word(double x, word_scale scale, monitor *seen) {
    const double shifted = fma(x, scale.inverse_weight, ROUNDER);
    const double nearest = shifted - ROUNDER;
    const double error = fma(x, scale.inverse_weight, -nearest);
    seen->roundoff = compute_uint_now(max(seen->roundoff, high_half(error) & 0x7fffffff));
    seen->overflow = compute_uint_now(seen->overflow | (high_half(shifted) ^ ROUNDER_HIGH));
    return nearest;
}

// The whole number of bases that is nearest to a word.
INLINE double carry_out_of(double word, word_scale scale) {
    return fma(word, scale.inverse_base, ROUNDER) - ROUNDER;
}

// Converts an output of the inverse transform into two words, less the carry that leaves them. That
// is so large that the second will be a digit, once the first has passed on its own carry. The
// multiplier is 1 or 3. It comes after the rounding, and so adds no round-off.
INLINE number release_carry(number x, word_scale first, word_scale second, int multiplier,
                            double *carry, monitor *seen) {
    double2 words =
        (double)multiplier * (double2)(round_word(x.x, first, seen), round_word(x.y, second, seen));
    FAULT_SITE(IN_WORD, &words, 1);
    *carry = carry_out_of(fma(words.x, first.inverse_base, words.y), second);
    if (SHORT_OF_REGISTERS) words.x = fma(0.0, *carry, words.x); // lets it change registers here
    return (number)(compute_now(words.x), compute_now(fma(*carry, -second.base, words.y)));
}

INLINE number subtract_from_words(number words, double2 amount) { return words - amount; }

// Adds a carry to those two words, and makes them digits. `inner` gets all that has passed from the
// first to the second. The first ends within half its base of zero. The second also keeps what the
// first could not hold of the new carry: about sqrt(WORDS) / 6, which the least allowed word size
// keeps well below the base.
INLINE number absorb_carry(number words, double carry, word_scale first, double *inner) {
    const double word = words.x + carry;
    *inner = carry_out_of(word, first);
    return (number)(fma(*inner, -first.base, word), words.y + *inner);
}

INLINE number weigh(number digits, word_scale first, word_scale second) {
    return digits * (double2)(first.weight, second.weight);
}

// A carry is a whole number below 2^40, so its lowest 12 bits are free for a tag.
#define CARRY_TAG_MASK 0xfffu

INLINE double seal_carry(double carry, uint tag) {
    return with_low_bits(carry, CARRY_TAG_MASK, tag);
}
INLINE double unseal_carry(double sealed) { return with_low_bits(sealed, CARRY_TAG_MASK, 0); }

INLINE long carry_to_integer(double carry) { return convert_long_sat(carry); }
INLINE double carry_from_integer(long carry) { return convert_double(carry); }

INLINE int2 digits_to_integers(number digits, monitor *seen) {
    if (!(fabs(digits.y) < 0x1p31)) seen->overflow = OVERFLOW_BITS;
    return convert_int2_sat(digits);
}

INLINE number digits_from_integers(int2 digits) { return convert_double2(digits); }
INLINE double2 digits_as_parts(number digits) { return digits; }
