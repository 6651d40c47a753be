// The row pass for a product of two different numbers.

// The turns that a thread takes in the last stage.
#define LAST_ROW_TURNS                                                                             \
    DIVIDE_UP(DIVIDE_UP(ROW_FIRST, ROW_THREADS / ROW_SQUAD) * ROW_INNER, ROW_SQUAD)

// The tile holds one factor at a time, so the other's spectrum waits in private memory.
INLINE void multiply_sweep(row_pair pair, spectrum data, spectrum factor) {
    const axis a = pair.fft;
    twiddle w[MAX_RADIX];
    bins x, y[LAST_ROW_TURNS];

    load_rows(pair, factor);
    EACH_OWN_ITEM(block, a, LAST_STAGE) {
        get_last_twiddles(a, w, block);
        get_bins(a, &y[turn], w, block);
    }
    sync_group();
    load_rows(pair, data);
    EACH_OWN_ITEM(block, a, LAST_STAGE) {
        get_last_twiddles(a, w, block);
        get_bins(a, &x, w, block);
        put_product(a, &x, &y[turn], w, block);
    }
    store_rows(pair, data);
}

GROUP_KERNEL void multiply_rows(global part2 *data, global part2 *factor,
                                global const twiddle *twiddles) {
    local part2 memory[ROW_ROOM];
    IN_EACH_SWEEP(pair, pair_in_task(get_group_id(0)), memory, twiddles,
                  multiply_sweep(pair, written_spectrum(data), written_spectrum(factor)));
}
