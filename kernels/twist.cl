// Modulo 2^p + 1 the convolution is negacyclic, and every frequency is half a bin higher. All the
// stages but the first get that from their tables of twiddles. The first has none, so it multiplies
// its input i by exp(-2 pi I * i / (2 TWIST_DEPTH)), where TWIST_DEPTH is the power of 2 in its
// radix. Each arithmetic has a `twisted` for that, in which whole quarter turns are free.
INLINE void twist(uint count, number *x, direction way) {
#if NEGACYCLIC
    EACH(i, count) {
        const uint k = i % (2 * TWIST_DEPTH);
        x[i] = way == FORWARD ? twisted(x[i], k) : swap_xy(twisted(swap_xy(x[i]), k));
    }
#endif
}

// The power of 2 in the very first stage, or all of it. The exact arithmetic has a quicker way for
// its usual radix (ntt/butterflies.cl).
INLINE void twisted_dft(uint radix, number *x, direction way) {
#if HAS_TWISTED_DFT8
    way == FORWARD ? twisted_dft8(x) : inverse_twisted_dft8(x);
#else
    if (way == FORWARD) twist(radix, x, FORWARD);
    way == FORWARD ? dft(radix, x) : inverse_dft(radix, x);
    if (way == INVERSE) twist(radix, x, INVERSE);
#endif
}
