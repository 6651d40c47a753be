// Weights, rounding and carries of single words.
//
// Word j of WORDS starts at bit ceil(p j / WORDS) and has the weight 2^(that bit - p j / WORDS),
// which lies in [1, 2). Digits and carries are whole numbers held in doubles. Below 2^51 all
// arithmetic on them is exact, and every word is checked against that bound on every iteration.

#define ROUNDER 0x1.8p52 // adding this to a number below 2^51 rounds it to an integer

// High halves of doubles.
#define ONE_HIGH 0x3ff00000u
#define ROUNDER_HIGH 0x43380000u
#define EXPONENT_UNIT 0x100000u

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

INLINE uint high_half(double x) { return halves(x).y; }

// Weights multiply as the numbers of their words add, and are halved when they reach 2. Each comes
// as (weight, inverse). Only word 0 has a weight within 10^-9 of 1, 2 or `long_below`, and its
// factors are exact, so rounding cannot sway a comparison.
INLINE double2 join_weights(double2 a, double2 b) {
    const double2 product = a * b;
    const uint2 weight = halves(product.x), inverse = halves(product.y);
    const uint halved = weight.y % EXPONENT_UNIT | ONE_HIGH;
    return (double2)(from_halves(weight.x, halved),
                     from_halves(inverse.x, inverse.y + weight.y - halved));
}

INLINE word_scale scale_of_word(double2 weight, word_sizes sizes) {
    const uint short_base = high_half(sizes.short_base);
    const uint base = weight.x < sizes.long_below ? short_base + EXPONENT_UNIT : short_base;
    const word_scale scale = {weight.x, weight.y, from_halves(0, base),
                              from_halves(0, 2 * ONE_HIGH - base)};
    return scale;
}

// The integer nearest to the unweighted x. Comparing bit patterns lets NaN count as the worst.
INLINE double round_word(double x, word_scale scale, monitor *seen) {
    const double shifted = fma(x, scale.inverse_weight, ROUNDER);
    const double nearest = shifted - ROUNDER;
    const double error = fma(x, scale.inverse_weight, -nearest);
    seen->roundoff = count_now(max(seen->roundoff, high_half(error) & 0x7fffffff));
    seen->overflow = count_now(seen->overflow | (high_half(shifted) ^ ROUNDER_HIGH));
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

// `worst` gathers the group's round-off, so that only one thread need update the status.
INLINE monitor start_monitor(local uint *worst) {
    if (get_local_id(0) == 0) *worst = 0;
    const monitor nothing = {0, 0};
    return nothing;
}

INLINE void report(monitor seen, local uint *worst, volatile global device_status *status) {
    atomic_max(worst, seen.roundoff);
    sync_group();
    if (get_local_id(0) == 0) atomic_max(&status->roundoff, *worst);
    if (seen.overflow >= EXPONENT_UNIT) atomic_or(&status->overflow, 1);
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
