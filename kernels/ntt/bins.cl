// Numbers as the bins of stored spectra, all from tight to tight. fft/bins.cl has the same
// functions for complex numbers.

INLINE number sum_of(number a, number b) { return tighten(plus(a, b)); }
INLINE number difference_of(number a, number b) { return tighten(lift(minus(a, b), 2)); }
INLINE number add_or_subtract(number a, number b, bool subtracts) {
    return subtracts ? difference_of(a, b) : sum_of(a, b);
}
INLINE number eighth_of(number a) { return tighten(rotate_parts(a, 61 - 3, 31 - 3, 0.125f)); }

// The factor 2^31 that as_twiddle brings is the one that the inverse weights undo.
INLINE number add_bin_product(number sum, number a, twiddle b) {
    return sum_of(sum, multiply(a, b));
}

// A piece has the parts in the same order as a matrix. rest_at takes the third to be as far from
// the second as it is there.
INLINE place first_bin(global part2 *piece, ulong bin_count, uint sweep) {
    const long further = sweep == ESTIMATE_SWEEP ? (long)bin_count - WORDS / 2 : 0;
    const place start = {piece, (global ulong *)(piece + bin_count) + further};
    return start;
}

INLINE number load_cached(place from) { return join_parts(*from.large, *from.rest, MAIN_SWEEP); }
