// The third axis, for lengths whose rows would not fit in local memory.
//
// After the column pass, each row of SPAN elements is itself a matrix whose rows have ROW_LENGTH
// elements. These kernels transform its columns, MIDDLE_WIDTH to a group.

INLINE void middle_sweep(direction way, uint frequency, uint index, uint sweep, local part2 *memory,
                         global part2 *data, global const twiddle *twiddles) {
    const axis_shape s = AXIS_SHAPE(MIDDLE, MIDDLE_WIDTH);
    const axis a = open_axis(s, thread_index(), sweep, memory, record_of(s, twiddles, frequency));
    const spectrum band =
        spectrum_after(written_spectrum(data), frequency * SPAN + index * MIDDLE_WIDTH);
    number x[MAX_RADIX];

    if (way == INVERSE) start_last_stage(a, x, band, ROW_LENGTH);
    copy_twiddles(a);
    await_copies();
    sync_group();
    if (way == INVERSE) {
        finish_last_stage(a, x, band, ROW_LENGTH);
        inverse_inner_stages(a);
    }
    EACH_ITEM(item, first_stage_items(s), a.thread, THREADS) {
        const strided_elements column = {first_position(s, item, 0) * ROW_LENGTH +
                                             item % MIDDLE_WIDTH,
                                         inner_blocks(s) * s.last * ROW_LENGTH, s.first, sweep};
        if (way == FORWARD) {
            start_loading(x, band, column);
            forward_first(a, x, item);
        } else {
            inverse_first(a, x, item);
            store_elements(x, band, column, BY_ROWS);
        }
    }
    if (way == FORWARD) {
        forward_inner_stages(a);
        store_last_stage(a, band, ROW_LENGTH);
    }
}

// Each sweep begins with a barrier, which parts its use of the tile from the last one's.
INLINE void middle_task(direction way, uint frequency, uint index, local part2 *memory,
                        global part2 *data, global const twiddle *twiddles) {
    middle_sweep(way, frequency, index, MAIN_SWEEP, memory, data, twiddles);
    if (HAS_ESTIMATE_SWEEP)
        middle_sweep(way, frequency, index, ESTIMATE_SWEEP, memory, data, twiddles);
}

// The groups take the rows roughly slab by slab. The row pass in between goes the other way, so
// that each begins with what is still in the cache.
INLINE void middle_pass(direction way, local part2 *memory, global part2 *data,
                        global const twiddle *twiddles) {
    const uint order = get_group_id(0) / MIDDLE_BANDS;
    const uint frequency = order % 2 ? HEIGHT - 1 - order / 2 : order / 2;
    middle_task(way, frequency, get_group_id(0) % MIDDLE_BANDS, memory, data, twiddles);
}

GROUP_KERNEL void middle_forward(global part2 *data, global const twiddle *twiddles) {
    local part2 memory[MIDDLE_ROOM];
    middle_pass(FORWARD, memory, matrix_of(data, own_value()), twiddles);
}

GROUP_KERNEL void middle_inverse(global part2 *data, global const twiddle *twiddles) {
    local part2 memory[MIDDLE_ROOM];
    middle_pass(INVERSE, memory, matrix_of(data, own_value()), twiddles);
}
