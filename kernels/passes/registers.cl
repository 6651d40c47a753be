// The column pass in two halves, between the spectrum and a register.
//
// A register is a pair of integer digits for each element, followed by the carries [band][row]
// that have yet to enter each band. No group waits for another here, so these two kernels are
// also how the portable plan gets from one squaring to the next.
//
// On the way to a register only the carries are summed for the exact check. The digits are summed
// when they leave it again, for a spectrum or for the host.

INLINE global long *pending_carries(global stored_digits *value) {
    return (global long *)(value + WORDS / 2);
}

INLINE global stored_digits *own_register(global stored_digits *values) {
    const uint size = WORDS / 2 + BANDS * HEIGHT * sizeof(long) / sizeof(stored_digits);
    return values + (ulong)own_value() * size;
}

GROUP_KERNEL void columns_to_register(global stored_digits *values, global part2 *data,
                                      global const twiddle *twiddles, global const part2 *weights,
                                      word_sizes sizes, step_factors steps,
                                      global const int *factors, global device_sums *sum_log,
                                      uint entry, adjustment adjust,
                                      volatile global device_status *status) {
    local part2 tile[COLUMN_ROOM], tables[COLUMN_TABLE_ROOM];
    local int band_sums[2];
    global stored_digits *value = own_register(values);
    const sum_job check = start_sums(steps.of, factors, band_sums, sum_log);
    const column_job job = {own_spectrum(data), twiddles, weights, sizes, check, tile, tables};
    const band b = open_band(job, get_group_id(0));
    number x[MAX_RADIX];
    local uint worst;
    monitor seen = start_monitor(&worst);

    start_band(b, x);
    copy_column_tables(b);
    await_column_tables();
    prefetch_after_band(job.data, b.index + CONCURRENT_GROUPS);
    spectrum_to_words(b, x, adjust, &seen);
    global long *outgoing = pending_carries(value) + (b.index + 1) % BANDS * HEIGHT;
    EACH_EDGE_ROW(j, i, b)
        outgoing[row_in_next_band(b, row_at_step(b, i))] = carry_to_integer(outgoing_carry(b, i));
    if (holds_words(b)) {
        thread_sums sums = NO_SUMS;
        const element_weights own = own_weights(b);
        EACH(i, COLUMN_FIRST) {
            const part carry = own_lane(b) ? *own_cell(b, i, 0) : 0;
            value[own_element(b, i)] = digits_to_integers(
                words_to_digits(x[i], carry, own_scale(b, own, i), &sums), &seen);
        }
        add_to_band(b, sums, own);
    }
    report(seen, &worst, status);
    log_band_sums(b, entry + own_value() * SUMS_PER_ENTRY);
}

GROUP_KERNEL void register_to_columns(global stored_digits *values, global part2 *data,
                                      global const twiddle *twiddles, global const part2 *weights,
                                      word_sizes sizes, step_factors steps,
                                      global const int *factors, global device_sums *sum_log,
                                      uint entry) {
    local part2 tile[COLUMN_ROOM], tables[COLUMN_TABLE_ROOM];
    local int band_sums[2];
    global stored_digits *value = own_register(values);
    const sum_job check = start_sums(steps.of, factors, band_sums, sum_log);
    const column_job job = {own_spectrum(data), twiddles, weights, sizes, check, tile, tables};
    const band b = open_band(job, BANDS - 1 - get_group_id(0)); // the latest is still in the cache
    number x[MAX_RADIX];

    if (holds_words(b)) {
        global const long *incoming = pending_carries(value) + b.index * HEIGHT;
        EACH(i, COLUMN_FIRST) x[i] = digits_from_integers(value[own_element(b, i)]);
        EACH(i, COLUMN_FIRST)
            *own_cell(b, i, 0) = own_lane(b) ? 0 : carry_from_integer(incoming[own_row(b, i)]);
    }
    copy_column_tables(b);
    await_column_tables();
    words_to_spectrum(b, x, true);
    log_band_sums(b, entry + own_value() * SUMS_PER_ENTRY);
}
