// Row passes that store whole spectra, multiply by them, and take them back. P-1 uses these.
//
// A stored spectrum is that of the real words themselves, so its bins multiply one by one. With
// z as in passes/rows.cl and t = -i sqrt(z), a bin b and its mirror m hold two of them, each
// doubled:
//
//     (b + m) + t (b - m)   and   (b + m) - t (b - m).

typedef struct {
    place start;                  // of slot 0
    global const twiddle *halves; // the factors of t: one for each position, then for each pair
    uint frequency;
} stored_pair;

#define STORE_PARAMETERS PIECE_PARAMETERS, global const twiddle *half_roots
#define OPEN_STORE(frequency)                                                                      \
    ((stored_pair){FIRST_SLOT_OF(frequency, MAIN_SWEEP), half_roots, min(frequency, PAIRS - 1u)})

// Output i of the last stage's block, which gives two stored bins.
typedef struct {
    place start;
    twiddle t;
    uint sweep;
} bin_place;

typedef struct {
    number plus, minus;
} real_bins;

INLINE bin_place place_of_bins(stored_pair pair, axis a, uint block, uint i) {
    const uint position = block_frequency(a.shape, block) + i * ROW_BLOCKS;
    const bin_place at = {
        place_after(pair.start, i * ROW_BLOCKS + block),
        twiddle_product(pair.halves[position], pair.halves[ROW_LENGTH + pair.frequency / LAYERS]),
        a.sweep};
    return at;
}

INLINE real_bins load_bins(bin_place at, uint slot) {
    const place from = place_after(at.start, (long)slot * PAIR_BINS);
    const real_bins x = {load_element(from, at.sweep),
                         load_element(place_after(from, ROW_LENGTH), at.sweep)};
    return x;
}

INLINE void store_bins(bin_place at, uint slot, real_bins x) {
    const place to = place_after(at.start, (long)slot * PAIR_BINS);
    store_element(to, x.plus, at.sweep);
    store_element(place_after(to, ROW_LENGTH), x.minus, at.sweep);
}

INLINE real_bins unpack_bins(const bins *x, uint i, twiddle t) {
    const number bin = tighten(x->bin[i]), mirror = tighten(x->mirror[i]);
    const number even = sum_of(bin, mirror), odd = multiply(difference_of(bin, mirror), t);
    const real_bins real = {sum_of(even, odd), difference_of(even, odd)};
    return real;
}

// The inverse of unpack_bins, for a product. That is 4 times too large, and this step would double
// it again.
INLINE void pack_bins(bins *x, uint i, twiddle t, real_bins real) {
    const number even = sum_of(real.plus, real.minus);
    const number odd = multiply_conjugate(difference_of(real.plus, real.minus), t);
    x->bin[i] = eighth_of(sum_of(even, odd));
    x->mirror[i] = eighth_of(difference_of(even, odd));
}

INLINE void store_sweep(row_pair pair, spectrum data, stored_pair stored, uint slot) {
    const axis a = pair.fft;
    load_rows(pair, data);
    EACH_STORED_BLOCK(block, a, pair) {
        twiddle w[MAX_RADIX];
        bins x;
        get_last_twiddles(a, w, block);
        get_bins(a, &x, w, block);
        EACH(i, ROW_LAST) {
            const bin_place at = place_of_bins(stored, a, block, i);
            store_bins(at, slot, unpack_bins(&x, i, at.t));
        }
    }
    sync_group();
}

GROUP_KERNEL void rows_to_store(global part2 *data, global const twiddle *twiddles,
                                STORE_PARAMETERS, uint slot) {
    local part2 memory[ROW_ROOM];
    const uint frequency = pair_in_task(get_group_id(0));
    IN_EACH_SWEEP(pair, frequency, memory, twiddles,
                  store_sweep(pair, written_spectrum(data), OPEN_STORE(frequency), slot));
}

// Multiplies by the difference of two stored spectra, and stores the other factor on the way.
// `less` and `kept` may be NO_SLOT.
INLINE void multiply_sweep_by_stored(row_pair pair, spectrum data, stored_pair stored, uint factor,
                                     uint less, uint kept) {
    const axis a = pair.fft;
    load_rows(pair, data);
    EACH_STORED_BLOCK(block, a, pair) {
        twiddle w[MAX_RADIX];
        bins x;
        get_last_twiddles(a, w, block);
        get_bins(a, &x, w, block);
        EACH(i, ROW_LAST) {
            const bin_place at = place_of_bins(stored, a, block, i);
            real_bins y = load_bins(at, factor), real = unpack_bins(&x, i, at.t);
            if (less != NO_SLOT) {
                const real_bins other = load_bins(at, less);
                y.plus = difference_of(y.plus, other.plus);
                y.minus = difference_of(y.minus, other.minus);
            }
            if (kept != NO_SLOT) store_bins(at, kept, real);
            real.plus = multiply(real.plus, as_twiddle(y.plus));
            real.minus = multiply(real.minus, as_twiddle(y.minus));
            pack_bins(&x, i, at.t, real);
        }
        put_bins(a, &x, w, block);
    }
    store_rows(pair, data);
}

GROUP_KERNEL void multiply_rows_by_stored(global part2 *data, global const twiddle *twiddles,
                                          STORE_PARAMETERS, uint factor, uint less, uint kept) {
    local part2 memory[ROW_ROOM];
    const uint frequency = pair_in_task(get_group_id(0));
    IN_EACH_SWEEP(pair, frequency, memory, twiddles,
                  multiply_sweep_by_stored(pair, written_spectrum(data), OPEN_STORE(frequency),
                                           factor, less, kept));
}

// Takes a slot that a convolution has filled back through the rows' inverse transform.
INLINE void restore_sweep(row_pair pair, spectrum data, stored_pair stored, uint slot) {
    const axis a = pair.fft;
    copy_twiddles(a);
    await_copies();
    sync_group();
    EACH_STORED_BLOCK(block, a, pair) {
        twiddle w[MAX_RADIX];
        bins x;
        get_last_twiddles(a, w, block);
        EACH(i, ROW_LAST) {
            const bin_place at = place_of_bins(stored, a, block, i);
            pack_bins(&x, i, at.t, load_bins(at, slot));
        }
        put_bins(a, &x, w, block);
    }
    store_rows(pair, data);
}

GROUP_KERNEL void store_to_rows(global part2 *data, global const twiddle *twiddles,
                                STORE_PARAMETERS, uint slot) {
    local part2 memory[ROW_ROOM];
    const uint frequency = pair_in_task(get_group_id(0));
    IN_EACH_SWEEP(pair, frequency, memory, twiddles,
                  restore_sweep(pair, written_spectrum(data), OPEN_STORE(frequency), slot));
}
