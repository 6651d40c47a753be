// A band of the column pass: which words each thread has, and their weights.
//
// Element (row, column) of the matrix holds the words at position 2 (row * SPAN + column) and the
// one after it. Word 0 is at FIRST_WORD, and the others follow it, wrapping round at the end.
// A group takes a band of LANES adjacent columns. Between the two transforms each thread holds
// the elements of one first-stage butterfly in registers.

#define LANES COLUMN_WIDTH
#define STEP_ROWS (COLUMN_SECOND * COLUMN_THIRD * COLUMN_LAST) // between a butterfly's inputs

typedef struct {
    word_scale first, second;
    part2 factors; // the step's part of those words' factors in the exact check (sums.cl)
} element_scale;

// The steps' parts of those factors, which are the same for all threads. As a kernel's argument
// they need no load.
typedef struct {
    part of[COLUMN_FIRST];
} step_factors;

// What the exact check needs.
typedef struct {
    const part *steps;
    global const int *factors; // for each position in a row, and then for each row
    local int *of_band;        // its two sums so far
    global device_sums *log;
} sum_job;

// What the column pass needs, whatever the band.
typedef struct {
    spectrum data;
    global const twiddle *twiddles;
    // A word's weight has three factors: for each number of steps of STEP_ROWS rows from word 0,
    // for the rows within a step, and for the positions in a row. Each is 1 where word 0 lies.
    global const part2 *weights;
    word_sizes sizes;
    sum_job sums;
    local part2 *tile;
    local part2 *tables; // the weights of those rows and of one band's words, then the twiddles
    const element_scale *scales; // of this thread's elements, if it keeps them in registers
} column_job;

// `first_column` follows from `index`, but fills what would be padding. With padding between the
// fields, NVIDIA's compiler would keep this in memory.
typedef struct {
    column_job job;
    axis fft;
    uint index, first_column;
    spectrum data;
} band;

#define ROW_WEIGHTS (COLUMN_FIRST + STEP_ROWS)

INLINE band open_band(column_job job, uint index) {
    const axis_shape shape = AXIS_SHAPE(COLUMN, LANES);
    axis fft = open_axis(shape, thread_index(), MAIN_SWEEP, job.tile, job.twiddles);
    fft.copies = job.tables + ROW_WEIGHTS + 2 * LANES;
    const band b = {job, fft, index, index * LANES,
                    spectrum_after(job.data, index * LANES * SIDES)};
    return b;
}

INLINE void copy_band_weights(band b) {
    EACH_ITEM(i, 2 * LANES, b.fft.thread, THREADS) {
        start_copy(b.job.tables + ROW_WEIGHTS + i,
                   b.job.weights + ROW_WEIGHTS + 2 * LANES * b.index + i);
    }
}

// Starts copying the twiddles and the weights to local memory. The inverse transform waits for the
// copies before it needs the weights; the caller must wait before the twiddles are needed.
INLINE void copy_column_tables(band b) {
    copy_twiddles(b.fft);
    EACH_ITEM(i, ROW_WEIGHTS, b.fft.thread, THREADS)
        start_copy(b.job.tables + i, b.job.weights + i);
    copy_band_weights(b);
}

INLINE void await_column_tables(void) {
    await_copies();
    sync_group();
}

// Whether this thread has a first-stage butterfly, and where its elements are.
INLINE bool holds_words(band b) { return b.fft.thread < first_stage_items(b.fft.shape); }
INLINE uint own_lane(band b) { return b.fft.thread % LANES; }
INLINE uint own_column(band b) { return b.first_column + own_lane(b); }
INLINE uint row_at_step(band b, uint step) {
    return first_position(b.fft.shape, b.fft.thread, step);
}
INLINE uint top_element(band b) { return row_at_step(b, 0) * SPAN + own_column(b); }

// Input i of the butterfly is this many steps of STEP_ROWS rows below its top element.
INLINE uint own_step(band b, uint i) {
#if LAYERS > 1
    return layer_step(top_element(b), i);
#else
    return i;
#endif
}

INLINE uint own_row(band b, uint i) { return row_at_step(b, own_step(b, i)); }
INLINE uint own_element(band b, uint i) { return own_row(b, i) * SPAN + own_column(b); }

// The weights of the two words of input 0 of this thread's butterfly. Input i is i steps further.
typedef struct {
    part2 first, second;
    uint2 halvings; // in joining the row's factor with each position's
} element_weights;

INLINE part2 own_row_weight(band b) {
    const part2 within_step = b.job.tables[COLUMN_FIRST + row_at_step(b, 0)];
    const uint first_step = FIRST_WORD / (WORDS / COLUMN_FIRST);
    const uint steps = (own_step(b, 0) + COLUMN_FIRST - first_step) % COLUMN_FIRST;
    return LAYERS > 1 ? join_weights(b.job.tables[steps], within_step) : within_step;
}

INLINE element_weights own_weights(band b) {
    local const part2 *words = b.job.tables + ROW_WEIGHTS + 2 * own_lane(b);
    const part2 row = own_row_weight(b);
    const element_weights weights = {join_weights(row, words[0]),
                                     join_weights(row, words[1]),
                                     {halvings_of(row, words[0]), halvings_of(row, words[1])}};
    return weights;
}

INLINE element_scale own_scale(band b, element_weights own, uint i) {
    if (KEEPS_INVARIANTS && b.job.scales) return b.job.scales[i];
    const part2 step = b.job.tables[i];
    const part factor = b.job.sums.steps[i];
    const element_scale scale = {
        scale_of_word(i == 0 ? own.first : join_weights(step, own.first), b.job.sizes),
        scale_of_word(i == 0 ? own.second : join_weights(step, own.second), b.job.sizes),
        {halve_factor(factor, i == 0 ? 0 : halvings_of(step, own.first)),
         halve_factor(factor, i == 0 ? 0 : halvings_of(step, own.second))}};
    return scale;
}
