// The row pass: forward FFT, pointwise product, inverse FFT.
//
// The words are real but transformed in pairs, so bin k of the product needs the bins k and -k
// of each factor. These lie in the rows of frequency q and -q, which one team of threads takes
// as its two lanes. The second lane is conjugated: both then take the same twiddles, and each bin
// meets its mirror at the same position. A group holds TEAMS teams.
//
// With z the bin's root of unity, and c = (x.bin - x.mirror) (y.bin - y.mirror) (1 + z) / 4,
// the product of x and y has the bin x.bin * y.bin - c and the mirror x.mirror * y.mirror - c.

#define TEAMS ROW_WIDTH
#define ROW_INNER (ROW_SECOND * ROW_THIRD)
#define ROW_LENGTH (ROW_FIRST * ROW_INNER * ROW_LAST)
#define ROWS (WORDS / 2 / ROW_LENGTH)
#define PAIRS (ROWS / 2 + LAYERS)
#define ROW_TASKS DIVIDE_UP(PAIRS, TEAMS)
#define TEAM_THREADS (THREADS / TEAMS)
#define TEAM_ROOM (ROW_ROOM / TEAMS)

typedef struct {
    axis fft;
    uint index;    // a team that is not needed has one past the end
    uint frequency; // of the first lane
} row_pair;

// With a third axis, three passes in a row work on each column frequency and its mirror alone.
// They take these in this order, then backwards, then forwards again, so that each pass begins
// with what is still in the cache.
INLINE uint column_frequency_in_turn(uint turn) { return turn % 2 ? HEIGHT - 1 - turn / 2 : turn / 2; }

INLINE uint pair_frequency(uint index) {
    const uint rounds = max(PAIRS / HEIGHT, 1);
#ifdef EXP_NOORDER
    return index;
#endif
    if (ROWS == HEIGHT || index >= rounds * HEIGHT) return index;
    return column_frequency_in_turn(HEIGHT - 1 - index / rounds) + index % rounds * HEIGHT;
}

// The column pass orders the rows by frequency modulo HEIGHT, and the middle pass by the rest.
INLINE uint row_start(uint frequency) {
    return frequency % HEIGHT * SPAN + frequency / HEIGHT * ROW_LENGTH;
}

// A row's mirror is in the same layer.
INLINE uint lane_start(uint frequency, uint lane) {
    const bool mirrored = lane && frequency >= LAYERS;
    return row_start(mirrored ? ROWS - frequency + 2 * (frequency % LAYERS) : frequency);
}

INLINE bool is_own_mirror(uint frequency) { return 2 * (frequency / LAYERS) % (ROWS / LAYERS) == 0; }

INLINE row_pair open_rows(uint task, local part2 *memory, global const twiddle *twiddles) {
    const axis_shape shape = {ROW_FIRST, ROW_SECOND, ROW_THIRD, ROW_LAST,  2,
                              ROW_PITCH, TEAM_THREADS, ROW_SQUAD, false};
    const uint thread = thread_index(), team = thread / TEAM_THREADS;
    const uint index = task * TEAMS + team, frequency = pair_frequency(index);
    const axis fft = open_axis(shape, thread % TEAM_THREADS, memory + team * TEAM_ROOM,
                               record_of(shape, twiddles, min(frequency, PAIRS - 1u)));
    const row_pair pair = {fft, index, frequency};
    return pair;
}

INLINE run first_run(row_pair pair, uint item) {
    const run r = {lane_start(pair.frequency, item % 2) + item / 2, ROW_INNER * ROW_LAST,
                   ROW_FIRST};
    return r;
}

#define TWIDDLES_IN_64_BYTES (64 / (uint)sizeof(twiddle))

INLINE void load_rows_soon(row_pair pair, spectrum data, uint pairs_ahead) {
    const axis a = pair.fft;
    const uint other = pair_frequency(pair.index + pairs_ahead);
    if (other >= PAIRS) return;
    EACH_ITEM(piece, ROW_LENGTH / 4 * 2, a.thread, TEAM_THREADS) {
        load_four_soon(place_after(data.start, lane_start(other, piece % 2) + piece / 2 * 4));
    }
    global const twiddle *record = a.record + (int)(other / LAYERS - pair.frequency / LAYERS) * (int)record_length(a.shape);
    EACH_ITEM(piece, record_length(a.shape) / TWIDDLES_IN_64_BYTES, a.thread, TEAM_THREADS) {
        load_soon(record + piece * TWIDDLES_IN_64_BYTES);
    }
}

// All but the last forward stage. Starts loading the rows of `tasks_ahead` tasks further on.
INLINE void load_rows(row_pair pair, spectrum data, uint tasks_ahead) {
    const axis a = pair.fft;
    const uint items = pair.frequency < PAIRS ? first_items(a.shape) : 0;
    number x[MAX_RADIX];
    sync_threads(ROW_SQUAD); // the squad has done with the twiddles of the task before
    // A copy that must be waited for should not hold up the loads.
    if (PTX_GENERATION >= 80) copy_twiddles(a);
    EACH(i, ROW_FIRST) x[i] = zero();
    if (a.thread < items) start_loading(x, data, first_run(pair, a.thread));
    if (PTX_GENERATION < 80) copy_twiddles(a);
    await_copies();
    sync_threads(ROW_SQUAD);
    EACH_ITEM(item, items, a.thread, TEAM_THREADS) {
        if (first_items(a.shape) > TEAM_THREADS && item != a.thread)
            start_loading(x, data, first_run(pair, item));
        finish_loading(x, data, first_run(pair, item), BY_COLUMNS);
        EACH(i, ROW_FIRST) x[i] = orient(x[i], item % 2);
        forward_first(a, x, item);
    }
    if (ROW_PREFETCH) load_rows_soon(pair, data, tasks_ahead * TEAMS);
    inner_stages(a, FORWARD);
}

// All but the last stage's inverse. A row that is its own mirror is stored once.
INLINE void store_rows(row_pair pair, spectrum data) {
    const axis a = pair.fft;
    inner_stages(a, INVERSE);
    EACH_ITEM(item, pair.frequency < PAIRS ? first_items(a.shape) : 0, a.thread, TEAM_THREADS) {
        const uint lane = item % 2;
        number x[MAX_RADIX];
        inverse_first(a, x, item);
        EACH(i, ROW_FIRST) x[i] = tighten(orient(x[i], lane));
        if (lane == 0 || !is_own_mirror(pair.frequency))
            store_elements(x, data, first_run(pair, item), BY_ROWS);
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

// Multiplies x by y, which may be x itself, and takes the result back through the last stage.
INLINE void put_product(axis a, bins *x, const bins *y, const twiddle *w, uint block) {
    EACH(i, ROW_LAST) multiply_bin(x->bin + i, x->mirror + i, y->bin[i], y->mirror[i], w[1], i);
    inverse_last(a, x->bin, w, block, 0);
    inverse_last(a, x->mirror, w, block, 1);
}

INLINE void square_task(uint task, uint tasks_ahead, local part2 *memory, spectrum data,
                        global const twiddle *twiddles) {
    const row_pair pair = open_rows(task, memory, twiddles);
    load_rows(pair, data, tasks_ahead);
    if (task < CONCURRENT_GROUPS)
        stagger(pair.index % TEAMS * CONCURRENT_GROUPS + task, TEAMS * CONCURRENT_GROUPS,
                ROW_STAGGER);
    EACH_SQUAD_ITEM(block, pair.fft, ROW_INNER) {
        twiddle w[MAX_RADIX];
        bins x;
        get_last_twiddles(pair.fft, w, block);
        get_bins(pair.fft, &x, w, block);
        put_product(pair.fft, &x, &x, w, block);
    }
    store_rows(pair, data);
}

GROUP_KERNEL void square_rows(global part2 *data, global const twiddle *twiddles) {
    local part2 memory[ROW_ROOM];
    square_task(get_group_id(0), CONCURRENT_GROUPS, memory, finished(data), twiddles);
}

// The tile holds one factor at a time, so the other's spectrum waits in private memory.
GROUP_KERNEL void multiply_rows(global part2 *data, global part2 *factor,
                                global const twiddle *twiddles) {
    local part2 memory[ROW_ROOM];
    const row_pair pair = open_rows(get_group_id(0), memory, twiddles);
    twiddle w[MAX_RADIX];
    bins x, y[DIVIDE_UP(DIVIDE_UP(ROW_FIRST, TEAM_THREADS / ROW_SQUAD) * ROW_INNER, ROW_SQUAD)];
    const uint own_first = squad_start(pair.fft, ROW_INNER);

    load_rows(pair, finished(factor), CONCURRENT_GROUPS);
    EACH_SQUAD_ITEM(block, pair.fft, ROW_INNER) {
        get_last_twiddles(pair.fft, w, block);
        get_bins(pair.fft, &y[(block - own_first) / ROW_SQUAD], w, block);
    }
    sync_group();
    load_rows(pair, finished(data), CONCURRENT_GROUPS);
    EACH_SQUAD_ITEM(block, pair.fft, ROW_INNER) {
        get_last_twiddles(pair.fft, w, block);
        get_bins(pair.fft, &x, w, block);
        put_product(pair.fft, &x, &y[(block - own_first) / ROW_SQUAD], w, block);
    }
    store_rows(pair, finished(data));
}
