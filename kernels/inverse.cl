// Swapping real and imaginary parts on both sides makes a DFT into its inverse, unscaled.
INLINE void inverse_dft(uint radix, number *x) {
    EACH(i, radix) x[i] = swap_xy(x[i]);
    dft(radix, x);
    EACH(i, radix) x[i] = swap_xy(x[i]);
}
