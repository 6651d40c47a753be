// The row pass: forward FFT, pointwise product, inverse FFT.
//
// The words are real but transformed in pairs, so bin k of the product needs the bins k and -k
// of each factor. These lie in the rows of frequency q and -q, which one team of threads takes
// as its two lanes. The second lane is conjugated: both then take the same twiddles, and each bin
// meets its mirror at the same position. A group holds TEAMS teams.

#define TEAMS ROW_WIDTH
#define ROW_LENGTH (ROW_FIRST * ROW_SECOND * ROW_LAST)
#define ROWS (WORDS / 2 / ROW_LENGTH)
#define PAIRS (ROWS / 2 + 1)
#define ROW_TASKS DIVIDE_UP(PAIRS, TEAMS)
#define TEAM_THREADS (THREADS / TEAMS)
#define TEAM_ROOM (ROW_ROOM / TEAMS)

typedef struct {
    axis fft;
    uint frequency; // of the first lane; a team that is not needed has one past the end
} row_pair;

// The column pass orders the rows by frequency modulo HEIGHT, and the middle pass by the rest.
INLINE uint row_start(uint frequency) {
    return frequency % HEIGHT * SPAN + frequency / HEIGHT * ROW_LENGTH;
}

INLINE uint lane_start(uint frequency, uint lane) {
    return row_start(lane && frequency ? ROWS - frequency : frequency);
}

// Conjugates lane 1, by flipping a sign bit.
INLINE number orient(number x, uint lane) {
    return (number)(x.x, from_halves(halves(x.y).x, halves(x.y).y ^ lane << 31));
}

INLINE row_pair open_rows(uint task, local number *memory, global const number *twiddles) {
    const axis_shape shape = {ROW_FIRST, ROW_SECOND,   ROW_LAST,  2,
                              ROW_PITCH, TEAM_THREADS, ROW_SQUAD, false};
    const uint thread = thread_index(), team = thread / TEAM_THREADS;
    const uint frequency = task * TEAMS + team;
    const axis fft = {shape, thread % TEAM_THREADS, memory + team * TEAM_ROOM,
                      memory + team * TEAM_ROOM + ROW_FIRST * ROW_SECOND * ROW_PITCH,
                      record_of(shape, twiddles, min(frequency, PAIRS - 1u))};
    const row_pair pair = {fft, frequency};
    return pair;
}

INLINE run first_run(row_pair pair, uint item) {
    const run r = {lane_start(pair.frequency, item % 2) + item / 2, ROW_SECOND * ROW_LAST,
                   ROW_FIRST};
    return r;
}

INLINE void load_rows_soon(row_pair pair, spectrum data, uint pairs_ahead) {
    const axis a = pair.fft;
    const uint other = pair.frequency + pairs_ahead;
    if (other >= PAIRS) return;
    EACH_ITEM(piece, ROW_LENGTH / 4 * 2, a.thread, TEAM_THREADS) {
        load_soon(data.start + lane_start(other, piece % 2) + piece / 2 * 4);
    }
    EACH_ITEM(piece, (later_twiddle_count(a.shape) + ROW_FIRST) / 4, a.thread, TEAM_THREADS) {
        load_soon(record_of(a.shape, a.record, pairs_ahead) + piece * 4);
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
    EACH(i, ROW_FIRST) x[i] = 0;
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
    second_stage(a, FORWARD);
}

// All but the last stage's inverse. A row that is its own mirror is stored once.
INLINE void store_rows(row_pair pair, spectrum data) {
    const axis a = pair.fft;
    second_stage(a, INVERSE);
    EACH_ITEM(item, pair.frequency < PAIRS ? first_items(a.shape) : 0, a.thread, TEAM_THREADS) {
        const uint lane = item % 2;
        number x[MAX_RADIX];
        inverse_first(a, x, item);
        EACH(i, ROW_FIRST) x[i] = orient(x[i], lane);
        if (lane == 0 || 2 * pair.frequency % ROWS != 0)
            store_elements(x, data, first_run(pair, item), BY_ROWS);
    }
}

// One block of the spectrum.
typedef struct {
    number bin[MAX_RADIX];
    number mirror[MAX_RADIX];
} bins;

INLINE void get_bins(axis a, bins *x, const number *w, uint block) {
    forward_last(a, x->bin, w, block, 0);
    forward_last(a, x->mirror, w, block, 1);
}

// Multiplies x by y, which may be x itself, and takes the result back through the last stage.
// With z the bin's root of unity, and c = (x.bin - x.mirror) (y.bin - y.mirror) (1 + z) / 4,
// the product has the bin x.bin * y.bin - c and the mirror x.mirror * y.mirror - c.
INLINE void put_product(axis a, bins *x, const bins *y, const number *w, uint block) {
    EACH(i, ROW_LAST) {
        const number minus_quarter_z = multiply(w[1], -0.25 * root_of_unity(ROW_LAST, i));
        const number minus_c =
            multiply(multiply(x->bin[i] - x->mirror[i], y->bin[i] - y->mirror[i]),
                     (number)(minus_quarter_z.x - 0.25, minus_quarter_z.y));
        x->bin[i] = multiply_add(x->bin[i], y->bin[i], minus_c);
        x->mirror[i] = multiply_add(x->mirror[i], y->mirror[i], minus_c);
    }
    inverse_last(a, x->bin, w, block, 0);
    inverse_last(a, x->mirror, w, block, 1);
}

INLINE void square_task(uint task, uint tasks_ahead, local number *memory, spectrum data,
                        global const number *twiddles) {
    const row_pair pair = open_rows(task, memory, twiddles);
    load_rows(pair, data, tasks_ahead);
    if (task < CONCURRENT_GROUPS)
        stagger(pair.frequency % TEAMS * CONCURRENT_GROUPS + task, TEAMS * CONCURRENT_GROUPS,
                ROW_STAGGER);
    EACH_SQUAD_ITEM(block, pair.fft, ROW_SECOND) {
        number w[MAX_RADIX];
        bins x;
        get_last_twiddles(pair.fft, w, block);
        get_bins(pair.fft, &x, w, block);
        put_product(pair.fft, &x, &x, w, block);
    }
    store_rows(pair, data);
}

GROUP_KERNEL void square_rows(global number *data, global const number *twiddles) {
    local number memory[ROW_ROOM];
    square_task(get_group_id(0), CONCURRENT_GROUPS, memory, finished(data), twiddles);
}

// The tile holds one factor at a time, so the other's spectrum waits in private memory.
GROUP_KERNEL void multiply_rows(global number *data, global number *factor,
                                global const number *twiddles) {
    local number memory[ROW_ROOM];
    const row_pair pair = open_rows(get_group_id(0), memory, twiddles);
    number w[MAX_RADIX];
    bins x, y[DIVIDE_UP(DIVIDE_UP(ROW_FIRST, TEAM_THREADS / ROW_SQUAD) * ROW_SECOND, ROW_SQUAD)];
    const uint own_first = squad_start(pair.fft, ROW_SECOND);

    load_rows(pair, finished(factor), CONCURRENT_GROUPS);
    EACH_SQUAD_ITEM(block, pair.fft, ROW_SECOND) {
        get_last_twiddles(pair.fft, w, block);
        get_bins(pair.fft, &y[(block - own_first) / ROW_SQUAD], w, block);
    }
    sync_group();
    load_rows(pair, finished(data), CONCURRENT_GROUPS);
    EACH_SQUAD_ITEM(block, pair.fft, ROW_SECOND) {
        get_last_twiddles(pair.fft, w, block);
        get_bins(pair.fft, &x, w, block);
        put_product(pair.fft, &x, &y[(block - own_first) / ROW_SQUAD], w, block);
    }
    store_rows(pair, finished(data));
}
