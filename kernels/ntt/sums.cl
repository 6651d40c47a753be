// The terms of the exact check's sums (passes/sums.cl), in integers.
// fft/ has the same functions for its own numbers.
//
// A factor comes as two positive numbers below 2^21: one for the low half of a value, and 2^32
// times that, modulo q, for the high half. So any value gives a term below 1.5 * 2^53, and a
// thread adds at most 32 terms.

// Both halves of a factor are even, so halving each is exact.
INLINE ulong halve_factor(ulong factor, uint halvings) {
    return from_halves(halves(factor).x >> halvings, halves(factor).y >> halvings);
}

INLINE ulong add_digit_term(ulong sum, ulong digit, ulong factor) {
    const uint2 value = halves(digit), by = halves(factor);
    sum = opaque_ulong(sum + wide(value.x, by.x)) + (ulong)((long)(int)value.y * (int)by.y);
    EXPECT(abs((long)sum) < 1UL << 59);
    return sum;
}

INLINE ulong add_carry_term(ulong sum, ulong carry, ulong factor) {
    return add_digit_term(sum, carry, factor);
}

INLINE long sum_to_integer(ulong sum) { return (long)sum; }
