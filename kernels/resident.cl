// The resident plan: many iterations in one launch, by groups that all stay on the chip and take
// the same tasks in every iteration. spectrum.cl explains how they keep in step.

// The last wave is dealt one further on, so that the group that began band 0 is the one to finish
// it. Any other could not tell the band's old values from the next. COLUMN_TASKS means no task.
INLINE uint column_task_in_wave(uint wave) {
    const uint group = get_group_id(0), task = wave * RESIDENT_GROUPS + group;
    if (task >= COLUMN_TASKS) return COLUMN_TASKS;
    return COLUMN_TASKS > BANDS && wave == COLUMN_WAVES - 1 ? (group ? task - 1 : BANDS) : task;
}

// The barriers here and after it part the two passes' uses of local memory.
INLINE void column_pass(column_job job, carry_exchange p, adjustment adjust, monitor *seen) {
    number x[MAX_RADIX];
    uint task = column_task_in_wave(0);
    start_band(open_band(job, task % BANDS), x);
    sync_group();
    _Pragma("unroll 1") for (uint wave = 1; task < COLUMN_TASKS; wave++) {
        const uint next = COLUMN_WAVES > 1 ? column_task_in_wave(wave) : COLUMN_TASKS;
        const band b = open_band(job, task % BANDS);
        if (COLUMN_WAVES > 1) copy_band_weights(b);
        column_task(b, x, task, next, p, adjust, seen);
        EACH(i, COLUMN_LAST) x[i] = zero();
        if (next < COLUMN_TASKS) start_band(open_band(job, next % BANDS), x);
        sync_threads(COLUMN_SQUAD);
        task = next;
    }
}

// A team that is not needed must go along with the others, unless it has barriers of its own.
INLINE void row_pass(local part2 *memory, spectrum data, global const twiddle *twiddles) {
    EACH_ITEM(first, PAIRS, get_group_id(0), CONCURRENT_TEAMS) {
        const uint frequency = first + own_team() * RESIDENT_GROUPS;
        if (frequency < PAIRS || !has_own_barrier(ROW_THREADS))
            square_pair(frequency, memory, data, twiddles);
    }
}

// The passes begin with the rows. `adjust` and `tag` are those of the first iteration.
GROUP_KERNEL void resident_iterations(global part2 *data, global const twiddle *column_twiddles,
                                      global const part2 *weights, word_sizes sizes,
                                      volatile global part *mailbox,
                                      volatile global device_status *status, adjustment adjust,
                                      uint tag, global const twiddle *row_twiddles, uint passes) {
    local part2 memory[COLUMN_ROOM > ROW_ROOM ? COLUMN_ROOM : ROW_ROOM], tables[COLUMN_TABLE_ROOM];
    const column_job job = {
        {first_place(data), status}, column_twiddles, weights, sizes, memory, tables};
    local uint worst;
    monitor seen = start_monitor(&worst);
    ASSUME(status != 0);

    copy_column_tables(open_band(job, column_task_in_wave(0) % BANDS));
    await_column_tables();
    for (uint done = 0; 2 * done < passes; done++) {
        row_pass(memory, job.data, row_twiddles);
        if (2 * done + 1 == passes) break;
        const carry_exchange p = {mailbox, (tag + done) % 2, status};
        column_pass(job, p, adjust, &seen);
        sync_group();
        adjust = after_squaring(adjust);
    }
    report(seen, &worst, status);
}
