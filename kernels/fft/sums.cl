// The terms of the exact check's sums (passes/sums.cl), in floating point.
// ntt/ has the same functions for its own numbers.
//
// A factor is a whole number below 2^20, and a sum is exact below 2^53. A thread adds at most 20
// terms, so digits fit with room to spare. Carries fit with little to spare, or at the longest
// lengths not at all (src/engine/arithmetic/fft.c). Tripling and sums of products enlarge them too.
#define REDUCES_CARRIES (HAS_LARGE_CARRIES || FACTORS)

// Factors are even, and so short that the low half of their double is 0.
INLINE double halve_factor(double factor, uint halvings) {
    return from_halves(0, high_half(factor) - halvings * EXPONENT_UNIT);
}

INLINE double add_digit_term(double sum, double digit, double factor) {
    sum = fma(digit, factor, sum);
    EXPECT(fabs(sum) < 0x1p53);
    return sum;
}

INLINE double add_carry_term(double sum, double carry, double factor) {
    const double quotient = fma(carry, 1.0 / CHECK_PRIME, ROUNDER) - ROUNDER;
    return add_digit_term(sum, REDUCES_CARRIES ? fma(quotient, -CHECK_PRIME, carry) : carry,
                          factor);
}

INLINE long sum_to_integer(double sum) { return carry_to_integer(sum); }
