// The terms of the exact check's sums (passes/sums.cl) for a prime of up to 30 bits, on either
// arithmetic. fft/ and ntt/ have faster ones for the usual prime.
//
// Factors and sums are integers here, whatever a `part` is. Each term is reduced at once.

INLINE part halve_factor(part factor, uint halvings) {
    return as_part(as_long(factor) >> halvings);
}

INLINE part add_digit_term(part sum, part digit, part factor) {
    const long product = (long)reduce_sum(carry_to_integer(digit)) * (int)as_long(factor);
    return as_part(as_long(sum) + reduce_sum(product));
}

INLINE part add_carry_term(part sum, part carry, part factor) {
    return add_digit_term(sum, carry, factor);
}

INLINE long sum_to_integer(part sum) { return as_long(sum); }
