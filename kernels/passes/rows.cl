// The row pass: forward FFT, pointwise product, inverse FFT.
//
// The words are real but transformed in pairs, so bin k of the product needs the bins k and -k
// of each factor. These lie in the rows of frequency q and -q, which one team of threads takes
// as its two lanes. The second lane is conjugated: both then take the same twiddles, and each bin
// meets its mirror at the same position.
//
// With z the bin's root of unity, and c = (x.bin - x.mirror) (y.bin - y.mirror) (1 + z) / 4,
// the product of x and y has the bin x.bin * y.bin - c and the mirror x.mirror * y.mirror - c.
// docs/transform.md derives this.

// One block of the spectrum.
typedef struct {
    number bin[MAX_RADIX];
    number mirror[MAX_RADIX];
} bins;

INLINE void get_bins(axis a, bins *x, const twiddle *w, uint block) {
    forward_last(a, x->bin, w, block, 0);
    forward_last(a, x->mirror, w, block, 1);
}

INLINE void put_bins(axis a, bins *x, const twiddle *w, uint block) {
    inverse_last(a, x->bin, w, block, 0);
    inverse_last(a, x->mirror, w, block, 1);
}

// Multiplies x by y, which may be x itself, and takes the result back through the last stage.
INLINE void put_product(axis a, bins *x, const bins *y, const twiddle *w, uint block) {
    EACH(i, ROW_LAST)
        multiply_bin(x->bin + i, x->mirror + i, y->bin[i], y->mirror[i], x == y, w[1], i);
    put_bins(a, x, w, block);
}

// One sweep of a pair: loaded, transformed, squared, transformed back and stored.
INLINE void square_sweep(row_pair pair, spectrum data) {
    const axis a = pair.fft;
    load_rows(pair, data);
    EACH_OWN_ITEM(block, a, LAST_STAGE) {
        twiddle w[MAX_RADIX];
        bins x;
        get_last_twiddles(a, w, block);
        get_bins(a, &x, w, block);
        put_product(a, &x, &x, w, block);
    }
    store_rows(pair, data);
}

INLINE void square_pair(uint frequency, local part2 *memory, spectrum data,
                        global const twiddle *twiddles) {
    IN_EACH_SWEEP(pair, frequency, memory, twiddles, square_sweep(pair, data));
}

#if !PIPELINED && !RESIDENT_GROUPS && !BATCHED
GROUP_KERNEL void square_rows(global part2 *data, global const twiddle *twiddles) {
    local part2 memory[ROW_ROOM];
    square_pair(pair_in_task(get_group_id(0)), memory, written_spectrum(data), twiddles);
}
#endif
