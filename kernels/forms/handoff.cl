// The whole column pass in one go, for GPUs on which a group can wait for its neighbour's carries.
//
// A band's carries cross in one box of the mailbox [box][row]. The lowest bits of each hold a tag:
// one 64-bit read tells whether the carry is fresh, with no flag and no fence.
//
// Band 0 needs the carries of the last band. Unless all bands run at once, task 0 therefore only
// publishes its carries, and one extra task repeats and finishes it. A task then waits only for
// tasks with lower numbers, which have already started.

#define COLUMN_TASKS (ALL_BANDS_AT_ONCE ? BANDS : BANDS + 1)
#define COLUMN_WAVES DIVIDE_UP(COLUMN_TASKS, CONCURRENT_GROUPS)

// How one iteration's carries travel, and where their sums go.
typedef struct {
    volatile global part *mailbox;
    uint parity; // of the iteration
    uint entry;  // its own in the log of sums
    volatile global device_status *status;
} carry_exchange;

typedef struct {
    volatile global part *rows;
    uint tag;
} carry_box;

// The box for the carries that leave band `sender`. A box for each band would crowd the data out of
// the cache. So in the resident plan a group publishes into the one that it emptied in the wave
// before, and the tag tells the waves apart. The last wave is dealt one further on (below).
INLINE carry_box box_of(carry_exchange exchange, uint sender) {
    const uint wave = RESIDENT_GROUPS ? sender / CONCURRENT_GROUPS : 0;
    const uint shift = wave == COLUMN_WAVES - 1 ? min(wave, 1u) : 0;
    const uint index = RESIDENT_GROUPS ? (sender + shift) % (RESIDENT_GROUPS + 1) : sender;
    const carry_box box = {exchange.mailbox + index * HEIGHT,
                           (2 * wave + exchange.parity) & CARRY_TAG_MASK};
    return box;
}

INLINE void publish_carries(band b, carry_exchange exchange) {
    const carry_box box = box_of(exchange, b.index);
    EACH_EDGE_ROW(j, i, b)
        box.rows[row_in_next_band(b, row_at_step(b, i))] =
            seal_carry(outgoing_carry(b, i), box.tag);
    flush_unit_cache();
}

INLINE bool try_carries(band b, part *carries, carry_box box) {
    uint mismatch = 0;
    EACH_EDGE_ROW(j, i, b) carries[j] = box.rows[row_at_step(b, i)];
    EACH_EDGE_ROW(j, i, b) mismatch |= halves(carries[j]).x ^ box.tag;
    return (mismatch & CARRY_TAG_MASK) == 0;
}

// Fills cell 0 with the carries that leave band `sender`.
INLINE void await_carries(band b, carry_exchange exchange, uint sender) {
    part carries[MAX_RADIX] = {0};
    uint tries = 0;
    while (!try_carries(b, carries, box_of(exchange, sender)) &&
           keep_waiting(&tries, exchange.status))
        continue;
    FAULT_SITE(IN_MAILBOX, carries, EDGE_ROWS);
    EACH_EDGE_ROW(j, i, b) *carry_cell(b, i, 0) = unseal_carry(carries[j]);
}

INLINE uint band_before(band b) { return (b.index + BANDS - 1) % BANDS; }

// Carries that are sent to a line already in the cache arrive sooner.
INLINE void prefetch_box(band b, carry_exchange exchange) {
    if (!COLUMN_PREFETCH) return;
    prefetch_bytes((global const part *)box_of(exchange, band_before(b)).rows,
                   HEIGHT * sizeof(part), b.fft.thread, THREADS);
}

// Task 0 leaves its band unfinished, unless all bands run at once. Task BANDS then repeats it.
INLINE bool finishes_band(uint task) { return task > 0 || ALL_BANDS_AT_ONCE; }
INLINE bool repeats_band(uint task) { return task == BANDS; }

// Sends the carries in cell 0 to the next band, and puts those of the band before in their place.
INLINE void trade_carries(band b, uint task, uint next_task, carry_exchange exchange) {
    if (!repeats_band(task)) publish_carries(b, exchange);
    sync_threads(LANES); // no thread may wait while one that runs in step has yet to publish
    // Any earlier, prefetching would hold up the carries, and come at the same time in all groups.
    prefetch_after_band(b.job.data, next_task);
    // The repeat overwrites what task 0 reads. If another group has task 0, its carries show that
    // it has read it all.
    if (repeats_band(task) && !RESIDENT_GROUPS) await_carries(b, exchange, 0);
    // Without this barrier, PoCL miscompiles the two waits inside the loop of column_pass.
    if (COLUMN_PERSISTENT) sync_threads(LANES);
    let_stores_arrive(FOR_CARRIES);
    if (finishes_band(task)) await_carries(b, exchange, band_before(b));
}

// A band from start_band to its new spectrum: inverse FFT, carries, forward FFT.
INLINE void column_task(band b, number *x, uint task, uint next_task, carry_exchange exchange,
                        adjustment adjust, monitor *seen) {
    prefetch_box(b, exchange);
    spectrum_to_words(b, x, adjust, seen);
    stagger(task, CONCURRENT_GROUPS, COLUMN_STAGGER);
    if (SHORT_OF_REGISTERS) b.fft.thread = thread_index(); // so no address is kept from before
    trade_carries(b, task, next_task, exchange);
    words_to_spectrum(b, x, finishes_band(task));
    log_band_sums(b, exchange.entry);
}

// The last wave is dealt one further on, so that the group that began band 0 is the one to finish
// it. In the resident plan, any other could not tell the band's old values from the next.
// COLUMN_TASKS means no task.
INLINE uint column_task_in_wave(uint wave) {
    const uint group = get_group_id(0), task = wave * CONCURRENT_GROUPS + group;
    if (task >= COLUMN_TASKS) return COLUMN_TASKS;
    const bool is_dealt_further = COLUMN_TASKS > BANDS && wave == COLUMN_WAVES - 1;
    return is_dealt_further ? (group ? task - 1 : BANDS) : task;
}

// The whole column pass, for groups that all stay on the chip. Squads start loading the next band
// while others still compute.
INLINE void column_pass(column_job job, carry_exchange exchange, adjustment adjust, monitor *seen) {
    number x[MAX_RADIX];
    uint task = column_task_in_wave(0);
    start_band(open_band(job, task % BANDS), x);
    // The row pass must have done with local memory, and every thread's twiddles must be there.
    if (RESIDENT_GROUPS || LOCAL_TWIDDLES) sync_group();
    _Pragma("unroll 1") for (uint wave = 1; task < COLUMN_TASKS; wave++) {
        const uint next = COLUMN_WAVES > 1 ? column_task_in_wave(wave) : COLUMN_TASKS;
        const band b = open_band(job, task % BANDS);
        if (COLUMN_WAVES > 1) copy_band_weights(b);
        column_task(b, x, task, next, exchange, adjust, seen);
        CLEAR_NUMBERS(COLUMN_LAST, x);
        if (next < COLUMN_TASKS) start_band(open_band(job, next % BANDS), x);
        sync_threads(COLUMN_SQUAD);
        task = next;
    }
}
