// The row pass: forward FFT, pointwise product, inverse FFT.
//
// The words are real but transformed in pairs, so bin k of the product needs the bins k and -k
// of each factor. These lie in the rows of frequency q and -q, which one team of threads takes
// as its two lanes. The second lane is conjugated: both then take the same twiddles, and each bin
// meets its mirror at the same position.
//
// With z the bin's root of unity, and c = (x.bin - x.mirror) (y.bin - y.mirror) (1 + z) / 4,
// the product of x and y has the bin x.bin * y.bin - c and the mirror x.mirror * y.mirror - c.
// docs/transform.md derives this.

#define ROW_INNER (ROW_SECOND * ROW_THIRD)
#define TEAM_ROOM (ROW_ROOM / TEAMS)

typedef struct {
    axis fft;
    uint frequency; // of the first lane; a team that is not needed has PAIRS or more
} row_pair;

INLINE row_pair open_rows(uint frequency, uint sweep, local part2 *memory,
                          global const twiddle *twiddles) {
    const axis_shape shape = AXIS_SHAPE(ROW, 2);
    const uint thread = thread_index(), team = thread / ROW_THREADS;
    const axis fft = open_axis(shape, thread % ROW_THREADS, sweep, memory + team * TEAM_ROOM,
                               record_of(shape, twiddles, min(frequency, PAIRS - 1u)));
    const row_pair pair = {fft, frequency};
    return pair;
}

// The rows' first sweep, which is the one that prefetches and staggers.
#define FIRST_ROW_SWEEP (ROW_APART ? LARGE_SWEEP : MAIN_SWEEP)

// Runs `statement` for each of the rows' sweeps. Unlike a loop, this surely leaves each a constant.
#define IN_EACH_SWEEP(sweep, statement)                                                            \
    do {                                                                                           \
        uint sweep = FIRST_ROW_SWEEP;                                                              \
        statement;                                                                                 \
        sweep = REST_SWEEP;                                                                        \
        if (ROW_APART) statement;                                                                  \
        sweep = ESTIMATE_SWEEP;                                                                    \
        if (HAS_ESTIMATE_SWEEP) statement;                                                         \
    } while (0)

INLINE run first_run(row_pair pair, uint item) {
    const run r = {lane_start(pair.frequency, item % 2) + item / 2, ROW_INNER * ROW_LAST, ROW_FIRST,
                   pair.fft.sweep};
    return r;
}

INLINE void await_twiddles(void) {
    if (!LOCAL_TWIDDLES) return;
    await_copies();
    sync_threads(ROW_SQUAD);
}

// The twiddles are best awaited while the data is on its way. But in the long plans, which are
// short of registers, NVIDIA's compiler would then put off the loads until after that wait.
#define LOADS_END_FIRST (STREAMING && GROUPS_PER_UNIT == 1)

// The first forward stage. With two rounds each thread has one item, whose outputs for the second
// stay in x.
INLINE void load_rows(row_pair pair, number *x, spectrum data) {
    const axis a = pair.fft;
    const uint items = pair.frequency < PAIRS ? first_items(a.shape) : 0;
    // The squad must have done with the twiddles of the task before. With the parts apart, this
    // sweep's slots overlap other threads' of the last, so the whole team must have done.
    sync_threads(ROW_APART ? ROW_THREADS : ROW_SQUAD);
    if (ROW_STAGGERS_WARPS && a.sweep == FIRST_ROW_SWEEP) stagger_warps(TO_LOADS);
    // A copy that must be waited for should not hold up the loads.
    if (PTX_GENERATION >= 80) copy_twiddles(a);
    EACH(i, ROW_FIRST) x[i] = zero();
    if (a.thread < items) start_loading(x, data, first_run(pair, a.thread));
    if (PTX_GENERATION < 80) copy_twiddles(a);
    if (!LOADS_END_FIRST) await_twiddles();
    if (a.thread < items) finish_loading(x, data, first_run(pair, a.thread), BY_COLUMNS);
    if (LOADS_END_FIRST) await_twiddles();
    EACH_ITEM(item, items, a.thread, ROW_THREADS) {
        if (first_items(a.shape) > ROW_THREADS && item != a.thread) {
            start_loading(x, data, first_run(pair, item));
            finish_loading(x, data, first_run(pair, item), BY_COLUMNS);
        }
        EACH(i, ROW_FIRST) x[i] = orient(x[i], item % 2);
        forward_first(a, x, item);
        if (ROW_ROUNDS > 1 || runs_once(first_items(a.shape), ROW_THREADS)) break;
    }
}

// From there to all but the last stage of this round.
INLINE void start_row_round(axis a, number *x, uint frequency, spectrum data) {
    if (a.round > 0 && a.thread < first_items(a.shape)) {
        end_round(a, x, a.thread);
        begin_round(a, x, a.thread);
    }
    inner_stages(a, FORWARD);
    if (a.round == 0 && a.sweep == FIRST_ROW_SWEEP) prefetch_after_pair(data, frequency, a);
}

// A row that is its own mirror is stored once.
INLINE bool is_stored(row_pair pair, uint lane) {
    return lane == 0 || !is_own_mirror(pair.frequency, ROWS);
}

// Each element leaves while the next is multiplied by its twiddle.
INLINE void store_first_stage(row_pair pair, number *x, spectrum data, uint item) {
    item = count_now(item); // or the addresses would wait in registers since the loads
    if (!is_stored(pair, item % 2)) return;
    const run r = first_run(pair, item);
    end_round(pair.fft, x, item);
    inverse_dft(ROW_FIRST, x);
    EACH(i, ROW_FIRST) {
        const number y = orient_tight(UNTWIDDLED(x, first_twiddles(pair.fft), i, false), item % 2);
        store_element(element_of(data, r, i), tagged(y, BY_ROWS), r.sweep);
    }
}

// The first stage's inverse.
INLINE void store_rows(row_pair pair, number *x, spectrum data) {
    const axis a = pair.fft;
    EACH_ITEM(item, pair.frequency < PAIRS ? first_items(a.shape) : 0, a.thread, ROW_THREADS) {
        store_first_stage(pair, x, data, item);
        if (ROW_ROUNDS > 1 || runs_once(first_items(a.shape), ROW_THREADS)) break;
    }
}

// One block of the spectrum.
typedef struct {
    number bin[MAX_RADIX];
    number mirror[MAX_RADIX];
} bins;

INLINE void get_bins(axis a, bins *x, const twiddle *w, uint block) {
    forward_last(a, x->bin, w, block, 0);
    forward_last(a, x->mirror, w, block, 1);
}

INLINE void put_bins(axis a, bins *x, const twiddle *w, uint block) {
    inverse_last(a, x->bin, w, block, 0);
    inverse_last(a, x->mirror, w, block, 1);
}

// Multiplies x by y, which may be x itself, and takes the result back through the last stage.
INLINE void put_product(axis a, bins *x, const bins *y, const twiddle *w, uint block) {
    EACH(i, ROW_LAST)
        multiply_bin(x->bin + i, x->mirror + i, y->bin[i], y->mirror[i], x == y, w[1], i);
    put_bins(a, x, w, block);
}

INLINE void square_sweep(row_pair pair, spectrum data) {
    axis a = pair.fft;
    number held[MAX_RADIX];
    load_rows(pair, held, data);
    if (a.sweep == FIRST_ROW_SWEEP) stagger(pair.frequency, CONCURRENT_TEAMS, ROW_STAGGER);
    EACH_ROUND(a) {
        start_row_round(a, held, pair.frequency, data);
        EACH_SQUAD_ITEM(block, a, ROW_INNER) {
            twiddle w[MAX_RADIX];
            bins x;
            get_last_twiddles(a, w, block);
            get_bins(a, &x, w, block);
            put_product(a, &x, &x, w, block);
        }
        inner_stages(a, INVERSE);
    }
    store_rows(pair, held, data);
}

INLINE void square_pair(uint frequency, local part2 *memory, spectrum data,
                        global const twiddle *twiddles) {
    IN_EACH_SWEEP(sweep, square_sweep(open_rows(frequency, sweep, memory, twiddles), data));
}

#if !PIPELINED && !RESIDENT_GROUPS
GROUP_KERNEL void square_rows(global part2 *data, global const twiddle *twiddles) {
    local part2 memory[ROW_ROOM];
    square_pair(pair_in_task(get_group_id(0)), memory, finished(data), twiddles);
}
#endif

#if MULTIPLIES

// How many of the last stage's items a thread has in one round.
#define ROW_ITEMS                                                                                  \
    DIVIDE_UP(DIVIDE_UP(ROW_FIRST / ROW_ROUNDS, ROW_THREADS / ROW_SQUAD) * ROW_INNER, ROW_SQUAD)

// The tile holds one factor at a time, so the other's spectrum waits in private memory.
INLINE void multiply_sweep(row_pair pair, spectrum data, spectrum factor) {
    axis a = pair.fft;
    number held[MAX_RADIX];
    twiddle w[MAX_RADIX];
    bins x, y[ROW_ROUNDS][ROW_ITEMS];

    load_rows(pair, held, factor);
    EACH_ROUND(a) {
        start_row_round(a, held, pair.frequency, factor);
        EACH_SQUAD_ITEM(block, a, ROW_INNER) {
            get_last_twiddles(a, w, block);
            get_bins(a, &y[a.round][(block - squad_start(a, ROW_INNER)) / ROW_SQUAD], w, block);
        }
        sync_group();
    }
    load_rows(pair, held, data);
    EACH_ROUND(a) {
        start_row_round(a, held, pair.frequency, data);
        EACH_SQUAD_ITEM(block, a, ROW_INNER) {
            get_last_twiddles(a, w, block);
            get_bins(a, &x, w, block);
            put_product(a, &x, &y[a.round][(block - squad_start(a, ROW_INNER)) / ROW_SQUAD], w,
                        block);
        }
        inner_stages(a, INVERSE);
    }
    store_rows(pair, held, data);
}

GROUP_KERNEL void multiply_rows(global part2 *data, global part2 *factor,
                                global const twiddle *twiddles) {
    local part2 memory[ROW_ROOM];
    const uint frequency = pair_in_task(get_group_id(0));
    IN_EACH_SWEEP(sweep, multiply_sweep(open_rows(frequency, sweep, memory, twiddles),
                                        finished(data), finished(factor)));
}

#endif
