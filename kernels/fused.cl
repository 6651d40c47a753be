// The fused plan's column pass: one launch, with a group for each task.

// Numbers the groups in the order in which they really start.
INLINE uint take_ticket(local uint *ticket, volatile global device_status *status) {
    if (GROUPS_START_IN_ORDER) return get_group_id(0);
    if (get_local_id(0) == 0) {
        *ticket = atomic_inc(&status->ticket);
        if (*ticket == COLUMN_TASKS - 1) atomic_xchg(&status->ticket, 0);
    }
    sync_group();
    return *ticket;
}

GROUP_KERNEL void fused_columns(global number *data, global const number *twiddles,
                                global const double2 *weights, word_sizes sizes,
                                volatile global ulong *mailbox,
                                volatile global device_status *status, subtrahend two, uint tag) {
    local number memory[LOCAL_ROOM];
    local uint ticket;
    const column_job job = {data, twiddles, weights, sizes, mailbox, status};
    monitor seen = {0, 0};
    column_task(take_ticket(&ticket, status), CONCURRENT_GROUPS, memory, job, two, tag, &seen);
    report(seen, status);
}
