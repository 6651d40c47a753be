// Complex doubles as the bins of stored spectra. ntt/ has the same functions for its own numbers.

INLINE number sum_of(number a, number b) { return a + b; }
INLINE number difference_of(number a, number b) { return a - b; }
INLINE number add_or_subtract(number a, number b, bool subtracts) {
    return fma(b, subtracts ? -1.0 : 1.0, a);
}
INLINE number eighth_of(number a) { return 0.125 * a; }

INLINE twiddle as_twiddle(number a) { return a; }
INLINE number add_bin_product(number sum, number a, twiddle b) { return multiply_add(a, b, sum); }

INLINE place first_bin(global part2 *piece, ulong bin_count, uint sweep) { return piece; }
INLINE number load_cached(place from) { return *from; }
