// The whole column pass in one go, for GPUs on which a group can wait for its neighbour's carries.
//
// Carries cross through a mailbox [band][row]. A carry is a whole number, so the lowest bit of
// its double is free to hold a tag that flips at every iteration: one 64-bit read tells whether
// the carry is fresh, with no flag and no fence.
//
// Band 0 needs the carries of the last band. Unless all bands run at once, task 0 therefore only
// publishes its carries, and one extra task repeats and finishes it. A task then waits only for
// tasks with lower numbers, which have already started.

#define ALL_BANDS_AT_ONCE (BANDS <= RESIDENT_GROUPS)
#define COLUMN_TASKS (ALL_BANDS_AT_ONCE ? BANDS : BANDS + 1)
#define ROWS_PER_THREAD DIVIDE_UP(HEIGHT, THREADS)

// Counts one more failed try. OpenCL does not promise that a wait can end, so each is bounded.
INLINE bool keep_waiting(uint *tries, volatile global device_status *status) {
    if (++*tries > MAX_WAIT_TRIES) atomic_or(&status->wait_expired, 1);
    return *tries % 32 != 0 || !status->wait_expired;
}

INLINE void publish_carries(band b, volatile global ulong *mailbox, uint tag) {
    EACH_ITEM(row, HEIGHT, b.fft.thread, THREADS) {
        mailbox[carry_destination(b, row)] = (as_ulong(carry_line(b, LANES)[row]) & ~1ul) | tag;
    }
}

// Fills line 0 with the carries that are addressed to band `receiver`.
INLINE void await_carries(band b, uint receiver, volatile global const ulong *mailbox, uint tag,
                          volatile global device_status *status) {
    ulong carries[MAX_RADIX];
    uint stale, tries = 0;
    do {
        stale = 0;
        EACH(i, ROWS_PER_THREAD) {
            carries[i] = mailbox[receiver * HEIGHT + min(b.fft.thread + i * THREADS, HEIGHT - 1u)];
            stale |= ((uint)carries[i] ^ tag) & 1;
        }
    } while (stale && keep_waiting(&tries, status));
    EACH(i, ROWS_PER_THREAD) {
        const uint row = b.fft.thread + i * THREADS;
        if (row < HEIGHT) carry_line(b, 0)[row] = as_double(carries[i] & ~1ul);
    }
}

// What the column pass needs besides its task and its iteration.
typedef struct {
    global number *data;
    global const number *twiddles;
    global const double2 *weights;
    word_sizes sizes;
    volatile global ulong *mailbox;
    volatile global device_status *status;
} column_job;

INLINE void column_task(uint task, uint tasks_ahead, local number *memory, column_job job,
                        subtrahend two, uint tag, monitor *seen) {
    const bool repeats = task == BANDS, finishes = task > 0 || ALL_BANDS_AT_ONCE;
    const band b =
        open_band(repeats ? 0 : task, memory, job.data, job.twiddles, job.weights, job.sizes);
    number x[MAX_RADIX];

    spectrum_to_digits(b, x, two, task + tasks_ahead, seen);
    if (!repeats) publish_carries(b, job.mailbox, tag);
    barrier(CLK_GLOBAL_MEM_FENCE);
    // The repeat overwrites what task 0 reads. Task 0's carries show that it has read it all.
    if (repeats) await_carries(b, 1 % BANDS, job.mailbox, tag, job.status);
    if (finishes) await_carries(b, b.index, job.mailbox, tag, job.status);
    digits_to_spectrum(b, x);
    if (finishes) store_spectrum(b);
}
