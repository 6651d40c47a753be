// The resident plan: many iterations in one launch, by groups that all stay on the chip and take
// the same tasks in every iteration. transform/spectrum.cl explains how they keep in step.

// A team that is not needed must go along with the others, unless it has barriers of its own.
INLINE void row_pass(local part2 *memory, spectrum data, global const twiddle *twiddles) {
    EACH_ITEM(first, PAIRS, get_group_id(0), CONCURRENT_TEAMS) {
        const uint frequency = first + own_team() * RESIDENT_GROUPS;
        if (frequency < PAIRS || !has_own_barrier(ROW_THREADS))
            square_pair(frequency, memory, data, twiddles);
    }
}

// The passes begin with the rows. `entry`, `adjust` and `parity` are those of the first iteration.
GROUP_KERNEL void resident_iterations(
    global part2 *data, global const twiddle *column_twiddles, global const part2 *weights,
    word_sizes sizes, step_factors steps, global const int *factors, global device_sums *sum_log,
    uint entry, volatile global part *mailbox, volatile global device_status *status,
    adjustment adjust, uint parity, global const twiddle *row_twiddles, uint passes) {
    local part2 memory[COLUMN_ROOM > ROW_ROOM ? COLUMN_ROOM : ROW_ROOM], tables[COLUMN_TABLE_ROOM];
    local int band_sums[2];
    const sum_job check = start_sums(steps.of, factors, band_sums, sum_log);
    column_job job = {
        {first_place(data), status}, column_twiddles, weights, sizes, check, memory, tables};
    local uint worst;
    monitor seen = start_monitor(&worst);
    ASSUME(status != 0);

    const band first = open_band(job, column_task_in_wave(0) % BANDS);
    copy_column_tables(first);
    await_column_tables();
    element_scale scales[MAX_RADIX];
    if (KEEPS_INVARIANTS) { // the group has no other band
        if (holds_words(first))
            EACH(i, COLUMN_FIRST) scales[i] = own_scale(first, own_weights(first), i);
        job.scales = scales;
    }
    for (uint done = 0; 2 * done < passes; done++) {
        let_stores_arrive(FOR_ROWS);
        row_pass(memory, job.data, row_twiddles);
        if (2 * done + 1 == passes) break;
        const carry_exchange exchange = {mailbox, (parity + done) % 2,
                                         entry + done * SUMS_PER_ENTRY, status};
        let_stores_arrive(FOR_COLUMNS);
        column_pass(job, exchange, adjust, &seen);
        sync_group(); // the row pass uses the same local memory
        adjust = after_squaring(adjust);
        FAULT_SITE(IN_SHIFT, &adjust, 1);
        FAULT_SITE(IN_LOOP_COUNT, &done, 1);
    }
    report(seen, &worst, status);
}
