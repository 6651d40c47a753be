// A pair of rows on its way from memory to the last stage, and back. Every kind of row pass does
// this; rows.cl says what happens in between.

#define ROW_INNER (ROW_SECOND * ROW_THIRD)
#define TEAM_ROOM (ROW_ROOM / TEAMS)

typedef struct {
    axis fft;
    uint frequency; // of the first lane; a team that is not needed has PAIRS or more
    uint team;      // also fills what would be padding (axis.cl)
} row_pair;

INLINE row_pair open_rows(uint frequency, uint sweep, local part2 *memory, held_numbers *held,
                          global const twiddle *twiddles) {
    const axis_shape shape = AXIS_SHAPE(ROW, 2);
    const uint thread = thread_index(), team = thread / ROW_THREADS;
    const axis fft = open_axis(shape, thread % ROW_THREADS, sweep, memory + team * TEAM_ROOM,
                               record_of(shape, twiddles, min(frequency, PAIRS - 1u)));
    const row_pair pair = {holding(fft, held), frequency, team};
    return pair;
}

// The rows' first sweep, which is the one that prefetches and staggers.
#define FIRST_ROW_SWEEP (ROW_APART ? LARGE_SWEEP : MAIN_SWEEP)

// Runs `statement` with a `pair` for each of the rows' sweeps. Unlike a loop, this surely leaves
// each sweep a constant.
#define IN_SWEEP(sweep, pair, frequency, memory, twiddles, statement)                              \
    do {                                                                                           \
        held_numbers held;                                                                         \
        const row_pair pair = open_rows(frequency, sweep, memory, &held, twiddles);                \
        statement;                                                                                 \
    } while (0)

#define IN_EACH_SWEEP(pair, frequency, memory, twiddles, statement)                                \
    do {                                                                                           \
        IN_SWEEP(FIRST_ROW_SWEEP, pair, frequency, memory, twiddles, statement);                   \
        if (ROW_APART) IN_SWEEP(REST_SWEEP, pair, frequency, memory, twiddles, statement);         \
        if (HAS_ESTIMATE_SWEEP)                                                                    \
            IN_SWEEP(ESTIMATE_SWEEP, pair, frequency, memory, twiddles, statement);                \
    } while (0)

INLINE bool is_needed(row_pair pair) { return pair.frequency < PAIRS; }

// Items alternate between the two lanes.
INLINE strided_elements first_stage_elements(row_pair pair, uint item) {
    const uint frequency = lane_frequency(pair.frequency, item % 2), column = item / 2;
    const uint first =
        INTERLEAVED ? interleaved_element(frequency, column) : row_start(frequency) + column;
    const strided_elements elements = {first, SIDES * ROW_INNER * ROW_LAST, ROW_FIRST,
                                       pair.fft.sweep};
    return elements;
}

// 1 if an item is conjugated on its way in and out. The transform takes the second lane's conjugate
// (rows.cl), which the matrix may already hold.
INLINE uint conjugates(row_pair pair, uint item) {
    return item % 2 ^ lies_conjugated(lane_frequency(pair.frequency, item % 2));
}

INLINE void await_twiddles(void) {
    if (!LOCAL_TWIDDLES) return;
    await_copies();
    sync_threads(ROW_SQUAD);
}

// Loads this thread's first item into x, and the pair's twiddles meanwhile.
INLINE void begin_pair(row_pair pair, number *x, spectrum data) {
    const axis a = pair.fft;
    const bool has_first_item = is_needed(pair) && is_own_item(a, FIRST_STAGE, a.thread);
    // The squad must have done with the twiddles of the task before. With the parts apart, this
    // sweep's sites overlap other threads' of the last, so the whole team must have done.
    sync_threads(ROW_APART ? ROW_THREADS : ROW_SQUAD);
    if (ROW_STAGGERS_WARPS && a.sweep == FIRST_ROW_SWEEP) stagger_warps(TO_LOADS);
    // A copy of twiddles that must be waited for should not hold up the loads.
    if (COPIES_IN_BACKGROUND) copy_twiddles(a);
    CLEAR_NUMBERS(ROW_FIRST, x);
    if (has_first_item) start_loading(x, data, first_stage_elements(pair, a.thread));
    if (!COPIES_IN_BACKGROUND) copy_twiddles(a);
    await_twiddles();
    if (has_first_item) finish_loading(x, data, first_stage_elements(pair, a.thread), BY_COLUMNS);
}

INLINE void load_item(row_pair pair, number *x, spectrum data, uint item) {
    start_loading(x, data, first_stage_elements(pair, item));
    finish_loading(x, data, first_stage_elements(pair, item), BY_COLUMNS);
}

// From memory through all the forward stages but the last.
INLINE void load_rows(row_pair pair, spectrum data) {
    const axis a = pair.fft;
    number x[MAX_RADIX];
    begin_pair(pair, x, data);
    if (is_needed(pair)) {
        EACH_OWN_ITEM(item, a, FIRST_STAGE) {
            if (turns_in(a.shape, FIRST_STAGE) > 1 && item != a.thread)
                load_item(pair, x, data, item);
            EACH(i, ROW_FIRST) x[i] = conjugate_if(x[i], conjugates(pair, item));
            forward_first(a, x, item);
        }
    }
    if (a.sweep == FIRST_ROW_SWEEP) stagger(pair.frequency, CONCURRENT_TEAMS, ROW_STAGGER);
    forward_inner_stages(a);
    if (a.sweep == FIRST_ROW_SWEEP) prefetch_after_pair(data, pair.frequency, a);
}

// A row that is its own mirror is stored once.
INLINE bool is_stored(row_pair pair, uint lane) {
    return lane == 0 || !is_own_mirror(pair.frequency, ROWS);
}

INLINE void store_in_row(place to, number y, uint flip, uint sweep) {
    store_element(to, tagged(conjugate_tight_if(y, flip), BY_ROWS), sweep);
}

// Each element leaves while the next is multiplied by its twiddle.
INLINE void store_first_stage(row_pair pair, spectrum data, uint item) {
    // Otherwise the addresses would wait in registers since the loads.
    if (!KEEPS_INVARIANTS) item = compute_uint_now(item);
    if (!is_stored(pair, item % 2)) return;
    const strided_elements elements = first_stage_elements(pair, item);
    number x[MAX_RADIX];
    gather(pair.fft, FIRST_STAGE, x, item, 0);
    inverse_dft(ROW_FIRST, x);
    const uint middle = ROW_FIRST / 2, flip = conjugates(pair, item);
    store_in_row(element_of(data, elements, middle), tighten(x[0]), flip, elements.sweep);
    EACH(j, middle) {
        const uint i = j + 1, minus_i = ROW_FIRST - i;
        const twiddle w = first_twiddles(pair.fft)[i];
        store_in_row(element_of(data, elements, middle - i), multiply(x[minus_i], w), flip,
                     elements.sweep);
        if (i < minus_i)
            store_in_row(element_of(data, elements, middle + i), multiply_conjugate(x[i], w), flip,
                         elements.sweep);
    }
}

// From the last stage back through all the others to memory.
INLINE void store_rows(row_pair pair, spectrum data) {
    inverse_inner_stages(pair.fft);
    if (!is_needed(pair)) return;
    EACH_OWN_ITEM(item, pair.fft, FIRST_STAGE) store_first_stage(pair, data, item);
}
