// The column pass, in parts: inverse FFT, unweight, round, carry, weight, forward FFT.
//
// Element (row, column) of the matrix holds words 2 (row * SPAN + column) and the one after it.
// A group takes a band of LANES adjacent columns. Between the two transforms each thread holds
// the elements of one first-stage butterfly in registers, which leaves its slots in the tile free
// for carries. Each carry moves one element to the right, through a cell; the last lane's goes to
// cell 0, where it is exchanged for the one that comes in from the band before.
//
//     cell 0 --> lane 0 --> cell 1 --> lane 1 --> ... --> lane LANES - 1 --> cell 0
//
// The next band after the last is band 0, one row further down; the last row wraps round to the
// first because 2^p = 1.

#define LANES COLUMN_WIDTH
#define PLACES (COLUMN_SECOND * COLUMN_THIRD * COLUMN_LAST) // rows for each first index

// What the column pass needs, whatever the band.
typedef struct {
    spectrum data;
    global const twiddle *twiddles;
    // Those of every PLACES'th row, of the first PLACES rows, and of each word of row 0.
    global const part2 *weights;
    word_sizes sizes;
    local part2 *tile;
    local part2 *tables; // the weights of those rows and of one band's words, then the twiddles
} column_job;

typedef struct {
    column_job job;
    axis fft;
    uint index;
    spectrum data;
} band;

typedef struct {
    word_scale first, second;
} element_scale;

#define ROW_WEIGHTS (COLUMN_FIRST + PLACES)

INLINE band open_band(column_job job, uint index) {
    const axis_shape shape = AXIS_SHAPE(COLUMN, LANES);
    axis fft = open_axis(shape, thread_index(), MAIN_SWEEP, job.tile, job.twiddles);
    fft.copies = job.tables + ROW_WEIGHTS + 2 * LANES;
    const band b = {job, fft, index, skip(job.data, index * LANES)};
    return b;
}

INLINE void copy_band_weights(band b) {
    EACH_ITEM(i, 2 * LANES, b.fft.thread, THREADS) {
        copy_soon(b.job.tables + ROW_WEIGHTS + i,
                  b.job.weights + ROW_WEIGHTS + 2 * LANES * b.index + i);
    }
}

// The inverse transform waits for these before it needs the weights, but not for the twiddles.
INLINE void copy_column_tables(band b) {
    copy_twiddles(b.fft);
    EACH_ITEM(i, ROW_WEIGHTS, b.fft.thread, THREADS) copy_soon(b.job.tables + i, b.job.weights + i);
    copy_band_weights(b);
}

INLINE void await_column_tables(void) {
    await_copies();
    sync_group();
}

// Whether this thread has a first-stage butterfly, and where its elements are.
INLINE bool holds_words(band b) { return b.fft.thread < first_items(b.fft.shape); }
INLINE uint own_lane(band b) { return b.fft.thread % LANES; }
INLINE uint own_column(band b) { return b.index * LANES + own_lane(b); }
INLINE uint edge_row(band b, uint step) { return first_position(b.fft.shape, b.fft.thread, step); }
INLINE uint top_element(band b) { return edge_row(b, 0) * SPAN + own_column(b); }

// Input i of the butterfly is this many steps of PLACES rows below its top element.
INLINE uint own_step(band b, uint i) {
#if LAYERS > 1
    return layer_step(top_element(b), i);
#else
    return i;
#endif
}

INLINE uint own_row(band b, uint i) { return edge_row(b, own_step(b, i)); }
INLINE uint own_element(band b, uint i) { return own_row(b, i) * SPAN + own_column(b); }

// The weights of the two words of this thread's top element.
typedef struct {
    part2 first, second;
} element_weights;

INLINE element_weights own_weights(band b) {
    local const part2 *words = b.job.tables + ROW_WEIGHTS + 2 * own_lane(b);
    const part2 row = b.job.tables[COLUMN_FIRST + edge_row(b, 0)];
    const element_weights weights = {join_weights(row, words[0]), join_weights(row, words[1])};
    return weights;
}

INLINE element_scale own_scale(band b, element_weights own, uint i) {
    const part2 step = b.job.tables[own_step(b, i)];
    const bool is_top = LAYERS == 1 && i == 0;
    const element_scale scale = {
        scale_of_word(is_top ? own.first : join_weights(step, own.first), b.job.sizes),
        scale_of_word(is_top ? own.second : join_weights(step, own.second), b.job.sizes)};
    return scale;
}

// The slots of a row's lanes have room for two sets of cells, which is enough for both rounds.
// Neighbouring threads use different sets, which avoids conflicts.
INLINE local part *carry_cell(band b, uint step, uint lane) {
    const strided_slots slots = first_slots(b.fft, b.fft.thread - own_lane(b));
    const uint share = round_share(b.fft.shape), round = COLUMN_ROUNDS > 1 && step >= share;
    const uint set = (8 % LANES == 0 ? b.fft.thread / 8 % 2 : 0) ^ round;
    const slot row = slot_after(slots.start, (step - round * share) * slots.stride);
    return parts_of(row) + set * LANES + lane;
}

// The cell before (0) or after (1) input i of this thread's butterfly.
INLINE local part *own_cell(band b, uint i, uint side) {
    return carry_cell(b, own_step(b, i), (own_lane(b) + side) % LANES);
}

// The lanes of a row share the work on cell 0: the jth row of this thread is that at step i.
#define EDGE_ROWS DIVIDE_UP(COLUMN_FIRST, LANES)
#define EACH_EDGE(j, i, b)                                                                         \
    EACH(j, EDGE_ROWS)                                                                             \
        for (uint i = j * LANES + own_lane(b), once = holds_words(b) && i < COLUMN_FIRST; once;    \
             once = 0)

// The row in which the next band takes the carry that leaves this band's row.
INLINE uint row_in_next_band(band b, uint row) {
    return b.index + 1 < BANDS ? row : (row + 1) % HEIGHT;
}

INLINE void start_band(band b, number *x) { start_last_stage(b.fft, x, b.data, SPAN); }

// From there back through all the stages.
INLINE void inverse_columns(band b, number *x) {
    number held[MAX_RADIX];
    EACH(i, COLUMN_FIRST) held[i] = zero(); // left unset, it would hold its registers in every pass
    EACH_ROUND(b.fft) {
        if (b.fft.round > 0 && holds_words(b)) end_round(b.fft, held, b.fft.thread);
        if (b.fft.round > 0) start_band(b, x);
        if (COLUMN_ROUNDS > 1) sync_group();
        finish_last_stage(b.fft, x, b.data, SPAN);
        await_copies();
        inner_stages(b.fft, INVERSE);
    }
    const uint last_sweep = HAS_ESTIMATE_SWEEP ? ESTIMATE_SWEEP : MAIN_SWEEP;
    if (COLUMN_STAGGERS_WARPS && b.fft.sweep == last_sweep) stagger_warps(TO_CARRIES);
    if (holds_words(b)) inverse_first(b.fft, held, b.fft.thread);
    EACH(i, COLUMN_FIRST) x[i] = held[i];
}

INLINE void add_estimate_sweep(band b, number *x) {
    number y[MAX_RADIX];
    b.fft.sweep = ESTIMATE_SWEEP;
    start_band(b, y);
    sync_group();
    inverse_columns(b, y);
    EACH(i, COLUMN_FIRST) x[i] = join_sweeps(x[i], y[i]);
}

// The same, and on to digits in x and carries in the cells.
INLINE void spectrum_to_digits(band b, number *x, adjustment adjust, monitor *seen) {
    inverse_columns(b, x);
    if (HAS_ESTIMATE_SWEEP) add_estimate_sweep(b, x);
    sync_threads(LANES);
    if (holds_words(b)) {
        const element_weights own = own_weights(b);
        EACH(i, COLUMN_FIRST) {
            const element_scale scale = own_scale(b, own, i);
            part carry;
            x[i] =
                take_digits(x[i], scale.first, scale.second, multiplier_of(adjust), &carry, seen);
            *own_cell(b, i, 1) = carry;
        }
        // One thread in all has the two. Its digit may come out a bit too long, which is harmless.
        if (top_element(b) == adjust.word / 2 % (WORDS / 2 / COLUMN_FIRST)) {
            adjust.word = count_now(adjust.word);
            EACH(i, COLUMN_FIRST)
                if (own_element(b, i) == adjust.word / 2)
                    x[i] = subtract_from_digits(x[i], amount_of(adjust));
        }
    }
    sync_threads(LANES);
}

INLINE void forward_columns(band b, const number *weighted, uint sweep, bool is_wanted) {
    number x[MAX_RADIX];
    b.fft.sweep = sweep;
    EACH(i, COLUMN_FIRST) x[i] = weighted[i];
    if (holds_words(b)) forward_first(b.fft, x, b.fft.thread);
    EACH_ROUND(b.fft) {
        if (b.fft.round > 0) swap_rounds(b.fft.shape, x);
        if (b.fft.round > 0 && holds_words(b)) begin_round(b.fft, x, b.fft.thread);
        inner_stages(b.fft, FORWARD);
        if (is_wanted) store_last_stage(b.fft, b.data, SPAN);
        if (COLUMN_ROUNDS > 1) sync_group();
    }
}

// From digits in x and carries in the cells to the spectrum, which is stored if `is_wanted`.
INLINE void digits_to_spectrum(band b, number *x, bool is_wanted) {
    sync_threads(LANES);
    if (holds_words(b)) {
        const element_weights own = own_weights(b);
        EACH(i, COLUMN_FIRST) {
            const element_scale scale = own_scale(b, own, i);
            x[i] = weigh(absorb_carry(x[i], *own_cell(b, i, 0), scale.first), scale.first,
                         scale.second);
        }
    }
    sync_threads(LANES);
    // The estimates need few registers, and so go first, while the other parts wait.
    if (HAS_ESTIMATE_SWEEP) forward_columns(b, x, ESTIMATE_SWEEP, is_wanted);
    if (HAS_ESTIMATE_SWEEP) sync_group();
    forward_columns(b, x, MAIN_SWEEP, is_wanted);
}
