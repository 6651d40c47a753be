// The pipelined plan's three passes between one column pass and the next, in one launch.
//
// A slab goes through them so soon after one another that it stays in the cache, and the data
// crosses the memory bus no more often than with two axes. Each step has tasks for three slabs:
//
//     step            t                     t + LAG              t + 2 LAG
//     slab t          middle, forward  -->  rows            -->  middle, inverse
//
// A slab counts its finished tasks. A task waits for that count, but only ever for tasks with lower
// numbers, which have already started. A longer LAG means less waiting but more to keep in the
// cache.

#define SLAB_MIDDLE_TASKS (2 * MIDDLE_BANDS)

// PoCL miscompiles a branch that has barriers in it, unless barriers also mark its ends.
#define WHOLE_GROUP_IF(condition, work)                                                            \
    do {                                                                                           \
        if (condition) {                                                                           \
            sync_group();                                                                          \
            work;                                                                                  \
            sync_group();                                                                          \
        }                                                                                          \
        sync_group();                                                                              \
    } while (0)

INLINE void await_count(volatile global uint *count, uint needed,
                        volatile global device_status *status) {
    if (get_local_id(0) == 0 && needed > 0) {
        for (uint tries = 0; *count < needed && keep_waiting(&tries, status);) continue;
        fence_all_groups();
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
}

// The last task of a slab resets its count for the next launch.
INLINE void count_finished(volatile global uint *count, bool has_slab) {
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0 && has_slab) {
        fence_all_groups();
        if (atomic_inc(count) == STEP_TASKS - 1) *count = 0;
    }
}

enum { MIDDLE_FORWARD_PASS, SLAB_ROW_PASS, MIDDLE_INVERSE_PASS };

// The pass that a task belongs to, from its rank in its step.
INLINE uint pass_at(uint rank) {
    return (rank >= SLAB_MIDDLE_TASKS) + (rank >= SLAB_MIDDLE_TASKS + SLAB_ROW_TASKS);
}

// How many tasks a slab has in the passes before.
INLINE uint tasks_before(uint pass) {
    if (pass == MIDDLE_FORWARD_PASS) return 0;
    return SLAB_MIDDLE_TASKS + (pass == MIDDLE_INVERSE_PASS ? SLAB_ROW_TASKS : 0);
}

GROUP_KERNEL void pipelined_rows(global part2 *data, global const twiddle *row_twiddles,
                                 global const twiddle *middle_twiddles,
                                 volatile global uint *counts,
                                 volatile global device_status *status) {
    local part2 memory[ROW_ROOM > MIDDLE_ROOM ? ROW_ROOM : MIDDLE_ROOM];
    local uint ticket;
    const uint task = take_ticket(&ticket, status), rank = task % STEP_TASKS;
    const uint pass = pass_at(rank), earlier = tasks_before(pass);
    const uint slab = task / STEP_TASKS - pass * LAG, own = rank - earlier;
    // The middle's tasks take the bands of one frequency, and then those of its mirror.
    const uint frequency = own < MIDDLE_BANDS ? slab : mirror_of(slab, HEIGHT),
               index = own % MIDDLE_BANDS;
    const bool has_slab = slab < SLABS; // the first and last steps lack some
    const bool has_band = has_slab && (own < MIDDLE_BANDS || !is_own_mirror(slab, HEIGHT));

    await_count(counts + slab, has_slab ? earlier : 0, status);
    WHOLE_GROUP_IF(has_band && pass == MIDDLE_FORWARD_PASS,
                   middle_task(FORWARD, frequency, index, memory, data, middle_twiddles));
    WHOLE_GROUP_IF(has_slab && pass == SLAB_ROW_PASS,
                   square_pair(pair_in_task((SLABS - 1 - slab) * SLAB_ROW_TASKS + own), memory,
                               written_spectrum(data), row_twiddles));
    WHOLE_GROUP_IF(has_band && pass == MIDDLE_INVERSE_PASS,
                   middle_task(INVERSE, frequency, index, memory, data, middle_twiddles));
    count_finished(counts + slab, has_slab);
}
