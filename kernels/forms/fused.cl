// The fused plan's column pass: one launch, with a group for each task, or with persistent groups.

// Numbers the groups in the order in which they really start.
INLINE uint take_ticket(local uint *ticket, volatile global device_status *status) {
    const uint values = BATCHED ? get_num_groups(1) * get_num_groups(2) : 1;
    if (PTX_GENERATION) // NVIDIA starts them in order
        return own_value() * COLUMN_TASKS + get_group_id(0);
    if (get_local_id(0) == 0) {
        *ticket = atomic_inc(&status->ticket);
        if (*ticket == values * get_num_groups(0) - 1) atomic_xchg(&status->ticket, 0);
    }
    sync_group();
    return *ticket;
}

// In a batch, `parities` has a bit for each of a member's values.
GROUP_KERNEL void fused_columns(global part2 *data, global const twiddle *twiddles,
                                global const part2 *weights, word_sizes sizes, step_factors steps,
                                global const int *factors, global device_sums *sum_log, uint entry,
                                volatile global part *mailbox,
                                volatile global device_status *status, adjustment adjust,
                                uint parities) {
    local part2 tile[COLUMN_ROOM], tables[COLUMN_TABLE_ROOM];
    local uint ticket;
    local int band_sums[2];
    const uint rank = COLUMN_PERSISTENT ? column_task_in_wave(0) : take_ticket(&ticket, status);
    const uint value = BATCHED ? rank / COLUMN_TASKS : 0, task = rank - value * COLUMN_TASKS;
    const uint parity = BATCHED ? parities >> value / (uint)get_num_groups(1) & 1 : parities;
    const sum_job check = start_sums(steps.of, factors, band_sums, sum_log);
    const column_job job = {
        written_spectrum(matrix_of(data, value)), twiddles, weights, sizes, check, tile, tables};
    const band b = open_band(job, task % BANDS);
    const carry_exchange exchange = {mailbox + (ulong)value * BANDS * HEIGHT, parity,
                                     entry + value * SUMS_PER_ENTRY, status};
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
