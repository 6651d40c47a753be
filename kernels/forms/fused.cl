// The fused plan's column pass: one launch, with a group for each task, or with persistent groups.

// Numbers the groups in the order in which they really start.
INLINE uint take_ticket(local uint *ticket, volatile global device_status *status) {
    if (PTX_GENERATION) return get_group_id(0); // NVIDIA starts them in order
    if (get_local_id(0) == 0) {
        *ticket = atomic_inc(&status->ticket);
        if (*ticket == get_num_groups(0) - 1) atomic_xchg(&status->ticket, 0);
    }
    sync_group();
    return *ticket;
}

GROUP_KERNEL void fused_columns(global part2 *data, global const twiddle *twiddles,
                                global const part2 *weights, word_sizes sizes, step_factors steps,
                                global const int *factors, global device_sums *sum_log, uint entry,
                                volatile global part *mailbox,
                                volatile global device_status *status, adjustment adjust,
                                uint parity) {
    local part2 tile[COLUMN_ROOM], tables[COLUMN_TABLE_ROOM];
    local uint ticket;
    local int band_sums[2];
    const uint task = COLUMN_PERSISTENT ? column_task_in_wave(0) : take_ticket(&ticket, status);
    const sum_job check = start_sums(steps.of, factors, band_sums, sum_log);
    const column_job job = {written_spectrum(data), twiddles, weights, sizes, check, tile, tables};
    const band b = open_band(job, task % BANDS);
    const carry_exchange exchange = {mailbox, parity, entry, status};
    local uint worst;
    monitor seen = start_monitor(&worst);

#if COLUMN_PERSISTENT
    copy_column_tables(b);
    if (LOCAL_TWIDDLES) await_copies();
    column_pass(job, exchange, adjust, &seen);
#else
    number x[MAX_RADIX];
    start_band(b, x);
    copy_column_tables(b);
    if (LOCAL_TWIDDLES) await_column_tables();
    column_task(b, x, task, task + CONCURRENT_GROUPS, exchange, adjust, &seen);
#endif
    report(seen, &worst, status);
}
