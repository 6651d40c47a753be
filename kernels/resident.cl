// The resident plan: many iterations in one launch, by groups that all stay on the chip.
//
// A barrier across the whole grid costs a tenth of a launch, and nothing on the host.

// Returns once every group has called it `passes` times. `arrivals` starts each launch at zero.
INLINE void sync_grid(volatile global uint *arrivals, uint passes,
                      volatile global device_status *status) {
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        increment_and_release(arrivals);
        uint tries = 0;
        while (load_and_acquire(arrivals) < passes * RESIDENT_GROUPS &&
               keep_waiting(&tries, status)) {
        }
    }
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
}

// `two` and `tag` are those of the first iteration.
GROUP_KERNEL void resident_iterations(global number *data, global const number *column_twiddles,
                                      global const double2 *weights, word_sizes sizes,
                                      volatile global ulong *mailbox,
                                      volatile global device_status *status, subtrahend two,
                                      uint tag, global const number *row_twiddles,
                                      volatile global uint *arrivals, uint iterations) {
    local number memory[LOCAL_ROOM];
    const column_job job = {data, column_twiddles, weights, sizes, mailbox, status};
    monitor seen = {0, 0};

    for (uint done = 0; done < iterations; done++) {
        EACH_ITEM(task, ROW_TASKS, get_group_id(0), RESIDENT_GROUPS) {
            square_task(task, RESIDENT_GROUPS, memory, data, row_twiddles);
        }
        sync_grid(arrivals, 2 * done + 1, status);
        EACH_ITEM(task, COLUMN_TASKS, get_group_id(0), RESIDENT_GROUPS) {
            column_task(task, RESIDENT_GROUPS, memory, job, two, (tag + done) % 2, &seen);
        }
        sync_grid(arrivals, 2 * done + 2, status);
        two = after_squaring(two);
    }
    report(seen, status);
}
