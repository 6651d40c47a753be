// Weights and carries in exact arithmetic, and for a hybrid's estimate.
//
// Word j of WORDS starts at bit ceil(p j / WORDS) and has the weight 2^(phase / WORDS), where
// phase = -p j mod WORDS. Modulo M61 that is 2^(phase * ROOT_BITS_61), because 2^61 = 1 and
// ROOT_BITS_61 is the inverse of WORDS modulo 61; likewise modulo M31. So weights are rotations.
// The estimate is weighted as in fft/carry.cl.
//
// Digits are signed integers in the large parts of a number, and carries are signed too.

#define ROUNDER 0x1.8p23f // adding this to a float below 2^22 rounds it to an integer

INLINE float power_of_two(int exponent) { return as_float((127 + exponent) << 23); }
INLINE number digits_of(ulong first, ulong second) { return number_of(first, second, 0, 0, 0); }

// What the kernels know of p. The rest is in the table of weights, whose x is the phase, and
// whose y is the weight and its inverse as floats.
typedef struct {
    ulong long_below; // a word with a smaller phase than this has one bit more
    ulong short_bits; // floor(p / WORDS)
} word_sizes;

typedef struct {
    uint phase, bits;
    float weight, inverse_weight;
} word_scale;

typedef long stored_digit;
typedef long2 stored_digits;

INLINE uint halvings_of(ulong2 a, ulong2 b) { return (uint)a.x + (uint)b.x >= WORDS; }

INLINE ulong2 join_weights(ulong2 a, ulong2 b) {
    const uint sum = (uint)a.x + (uint)b.x;
    const float2 wrap = halvings_of(a, b) ? (float2)(0.5f, 2) : (float2)(1, 1);
    return (ulong2)(min(sum, sum - WORDS), as_ulong(as_float2(a.y) * as_float2(b.y) * wrap));
}

INLINE word_scale scale_of_word(ulong2 weight, word_sizes sizes) {
    const uint phase = (uint)weight.x;
    const word_scale scale = {phase, (uint)sizes.short_bits + (phase < (uint)sizes.long_below),
                              as_float2(weight.y).x, as_float2(weight.y).y};
    return scale;
}

// (phase * step + start) % period. Fractions of the period have just enough bits for any phase.
INLINE uint rotation(word_scale scale, uint step, uint start, uint period) {
    const uint fraction = (((ulong)step << 32) + period / 2) / period;
    const uint offset = ((2 * start + 1UL) << 31) / period;
    const uint bits = mul_hi(scale.phase * fraction + offset, period);
    ASSUME(bits < period);
    return bits;
}

// low + high * 2^61
typedef struct {
    long low, high;
} long_word;

INLINE long_word multiple_of(long_word word, int multiplier) {
    const long_word multiple = {word.low * multiplier, word.high * multiplier};
    return multiple;
}

// Adding this multiple of M61 to `residue` gives the word nearest to 0 that is also `small` modulo
// M31 (Garner's method; 1 / M61 = -2 modulo M31).
INLINE int multiple_by_m31(ulong residue, int small, word_scale scale) {
    const uint doubling_bits = rotation(scale, 31 - ROOT_BITS_31, 32 - SCALE_BITS, 31);
    return centred31(subtract31(twice31(residue), rotate31(small, doubling_bits)));
}

// How many times the whole modulus lies between a word's estimate and what the residues say, which
// is `known` times the modulus. Round-off is kept as the bits of a float, so NaN is the worst.
INLINE int multiple_by_estimate(float estimate, float known, word_scale scale, monitor *seen) {
    const float factor =
        scale.inverse_weight * power_of_two(2 * ESTIMATE_SHIFT - SCALE_BITS - 61 - 31 * WITH_M31);
    const float shifted = fma(estimate, factor, -known) + ROUNDER, multiple = shifted - ROUNDER;
    const float error = fma(estimate, factor, -multiple) - known;
    // This reaches the limit of 0.4 before the carry reaches 2^62, or the multiple 2^22.
    const float size =
        multiple * (WITH_M31 ? 0.41f * power_of_two(92 - 62 - (int)scale.bits) : 0x1p-23f);
    seen->roundoff =
        compute_uint_now(max(seen->roundoff, max(as_uint(fabs(error)), as_uint(fabs(size)))));
    return (int)(as_uint(shifted) - as_uint(ROUNDER));
}

// With no estimate, a word's size as a share of M61 M31 plays the part of round-off: past a half it
// would wrap round. The inverse transform multiplied by 2^SCALE_BITS, and the product `large` by
// 2^31.
INLINE long_word recover_word(ulong large, int small, float estimate, word_scale scale,
                              monitor *seen) {
    const ulong residue =
        fold61(rotate61(large, rotation(scale, 61 - ROOT_BITS_61, 30 - SCALE_BITS, 61)));
    const int centred = WITH_M31 ? multiple_by_m31(residue, small, scale) : 0;
    long multiple = centred;
    if (WITH_ESTIMATE) {
        const float known = WITH_M31 ? centred * 0x1p-31f : halves(residue).y * 0x1p-29f;
        multiple += (long)multiple_by_estimate(estimate, known, scale, seen) * (WITH_M31 ? M31 : 1);
    } else {
        seen->roundoff = compute_uint_now(max(seen->roundoff, abs(centred)));
    }
    const long_word word = {(long)residue - multiple, multiple};
    return word;
}

// Leaves a digit within half the base of zero, and returns the carry: word = digit + carry * base.
INLINE ulong split_word(long_word word, word_scale scale, ulong *carry) {
    const uint spare_bits = shift_count(64 - scale.bits);
    const long digit = (long)((ulong)word.low << spare_bits) >> spare_bits;
    const uint borrow = halves(digit).y >> 31;
    *carry = (word.low >> shift_count(scale.bits)) + borrow +
             ((ulong)word.high << shift_count(61 - scale.bits));
    return digit;
}

// Converts an output of the inverse transform into two digits and the carry that leaves them. The
// small part is free until the next weighting, and keeps the carry between the two for the exact
// check. The multiplier is 1, or with no estimate 3. It comes after the two residues are joined,
// and so takes no range.
LONG_FUNCTION number release_carry(number x, word_scale first, word_scale second, int multiplier,
                                   ulong *carry, monitor *seen) {
    ulong inner;
    long_word word =
        multiple_of(recover_word(x.large.x, x.small.x, x.estimate.x, first, seen), multiplier);
    FAULT_SITE(IN_WORD, &word, 1);
    const ulong low = split_word(word, first, &inner);
    word = multiple_of(recover_word(x.large.y, x.small.y, x.estimate.y, second, seen), multiplier);
    word.low += (long)inner;
    FAULT_SITE(IN_WORD, &word, 1);
    return number_of(compute_now(low), compute_now(split_word(word, second, carry)),
                     halves(inner).x, halves(inner).y, 0);
}

INLINE number subtract_from_words(number words, ulong2 amount) {
    words.large -= amount;
    return words;
}

// Adds a carry to those two digits. `inner` gets all that has passed from the first to the second.
// What the first cannot hold of the new carry stays in the second: about sqrt(WORDS) / 6, which the
// least allowed word size keeps well below the base.
INLINE number absorb_carry(number words, ulong carry, word_scale first, ulong *inner) {
    const long_word word = {(long)(words.large.x + carry), 0};
    const ulong digit = split_word(word, first, &carry);
    *inner = from_halves(words.small.x, words.small.y) + carry;
    return digits_of(digit, words.large.y + carry);
}

INLINE ulong weigh_large(long digit, word_scale scale) {
    return rotate61((digit & M61) + (digit >> 63), rotation(scale, ROOT_BITS_61, 0, 61));
}

INLINE int weigh_small(long digit, word_scale scale) {
    return rotate31(((int)digit & M31) + negative31(digit >> 31),
                    rotation(scale, ROOT_BITS_31, 0, 31));
}

// A float has no use for a digit's low bits, and many cards are slow to convert 64.
INLINE float weigh_estimate(long digit, word_scale scale) {
    return (int)(digit >> ESTIMATE_SHIFT) * scale.weight;
}

LONG_FUNCTION number weigh(number digits, word_scale first, word_scale second) {
    const long2 d = as_long2(digits.large);
    return number_of(weigh_large(d.x, first), weigh_large(d.y, second), weigh_small(d.x, first),
                     weigh_small(d.y, second),
                     (float2)(weigh_estimate(d.x, first), weigh_estimate(d.y, second)));
}

// A carry is below 2^62, which leaves room for a tag in the lowest bit.
#define CARRY_TAG_MASK 1u

INLINE ulong seal_carry(ulong carry, uint tag) {
    EXPECT(abs((long)carry) < 1UL << 62);
    return 2 * carry + tag;
}

INLINE ulong unseal_carry(ulong sealed) { return (ulong)((long)sealed >> 1); }

INLINE long carry_to_integer(ulong carry) { return (long)carry; }
INLINE ulong carry_from_integer(long carry) { return (ulong)carry; }

INLINE long2 digits_to_integers(number digits, monitor *seen) { return as_long2(digits.large); }
INLINE number digits_from_integers(long2 digits) { return digits_of(digits.x, digits.y); }
INLINE ulong2 digits_as_parts(number digits) { return digits.large; }
