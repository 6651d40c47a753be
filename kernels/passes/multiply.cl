// The row pass for a product of two different numbers.

// How many of the last stage's items a thread has in one round.
#define ROW_ITEMS                                                                                  \
    DIVIDE_UP(DIVIDE_UP(ROW_FIRST / ROW_ROUNDS, ROW_THREADS / ROW_SQUAD) * ROW_INNER, ROW_SQUAD)

// Which of those a block is.
INLINE uint rank_of_block(axis a, uint block) {
    return (block - squad_start(a, ROW_INNER)) / ROW_SQUAD;
}

// The tile holds one factor at a time, so the other's spectrum waits in private memory.
INLINE void multiply_sweep(row_pair pair, spectrum data, spectrum factor) {
    axis a = pair.fft;
    number held[MAX_RADIX];
    twiddle w[MAX_RADIX];
    bins x, y[ROW_ROUNDS][ROW_ITEMS];

    load_rows(pair, held, factor);
    EACH_ROUND(a) {
        start_row_round(a, held, pair.frequency, factor);
        EACH_SQUAD_ITEM(block, a, ROW_INNER) {
            get_last_twiddles(a, w, block);
            get_bins(a, &y[a.round][rank_of_block(a, block)], w, block);
        }
        sync_group();
    }
    load_rows(pair, held, data);
    EACH_ROUND(a) {
        start_row_round(a, held, pair.frequency, data);
        EACH_SQUAD_ITEM(block, a, ROW_INNER) {
            get_last_twiddles(a, w, block);
            get_bins(a, &x, w, block);
            put_product(a, &x, &y[a.round][rank_of_block(a, block)], w, block);
        }
        inner_stages(a, INVERSE);
    }
    store_rows(pair, held, data);
}

GROUP_KERNEL void multiply_rows(global part2 *data, global part2 *factor,
                                global const twiddle *twiddles) {
    local part2 memory[ROW_ROOM];
    const uint frequency = pair_in_task(get_group_id(0));
    IN_EACH_SWEEP(sweep, multiply_sweep(open_rows(frequency, sweep, memory, twiddles),
                                        written_spectrum(data), written_spectrum(factor)));
}
