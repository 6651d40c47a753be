// The column pass, in parts: inverse FFT, unweight, round, carry, weight, forward FFT.
//
// Element (row, column) of the matrix holds words 2 (row * SPAN + column) and the one after it.
// A group takes a band of LANES adjacent columns. Between the two transforms each thread holds
// the elements of one first-stage butterfly in registers, which leaves the tile free for the
// carries. Each carry moves one element to the right:
//
//     line 0       line 1       line 2             line LANES
//     incoming --> lane 0 --> . lane 1 --> . ... --> outgoing, for the next band
//
// The next band after the last is band 0, one row further down; the last row wraps round to the
// first because 2^p = 1.

#define LANES COLUMN_LANES
#define HEIGHT (COLUMN_FIRST * COLUMN_SECOND * COLUMN_LAST)
#define SPAN (WORDS / 2 / HEIGHT)
#define BANDS (SPAN / LANES)

typedef struct {
    axis fft;
    uint index;
    global number *data;
    global const double2 *weights; // a factor for each row, then one for each word of row 0
    word_sizes sizes;
} band;

typedef struct {
    word_scale first, second;
} element_scale;

INLINE band open_band(uint index, local number *memory, global number *data,
                      global const number *twiddles, global const double2 *weights,
                      word_sizes sizes) {
    const axis_shape shape = {COLUMN_FIRST, COLUMN_SECOND, COLUMN_LAST, LANES,
                              COLUMN_PITCH, THREADS,       true};
    const band b = {open_axis(shape, thread_index(), memory, twiddles, 0), index, data + index * LANES, weights, sizes};
    return b;
}

// Whether this thread has a first-stage butterfly, and where its elements are.
INLINE bool holds_words(band b) { return b.fft.thread < first_items(b.fft.shape); }
INLINE uint own_lane(band b) { return b.fft.thread % LANES; }
INLINE uint own_column(band b) { return b.index * LANES + own_lane(b); }
INLINE uint own_row(band b, uint i) { return first_position(b.fft.shape, b.fft.thread, i); }
INLINE uint own_element(band b, uint i) { return own_row(b, i) * SPAN + own_column(b); }

INLINE element_scale own_scale(band b, uint i) {
    const double2 row = b.weights[own_row(b, i)];
    global const double2 *column = b.weights + HEIGHT + 2 * own_column(b);
    const element_scale scale = {scale_of_word(row, column[0], b.sizes),
                                 scale_of_word(row, column[1], b.sizes)};
    return scale;
}

INLINE local double *carry_line(band b, uint line) {
    return (local double *)b.fft.tile + line * CARRY_PITCH;
}

// In an array [band][row] of incoming carries, the place of the one that leaves this band's row.
INLINE uint carry_destination(band b, uint row) {
    return b.index + 1 < BANDS ? (b.index + 1) * HEIGHT + row : (row + 1) % HEIGHT;
}

// From the spectrum to digits in x and carries in lines 1 to LANES. Starts loading `next_band`.
INLINE void spectrum_to_digits(band b, number *x, subtrahend two, uint next_band, monitor *seen) {
    last_stage(b.fft, INVERSE, b.data, SPAN);
    if (PREFETCH && next_band < BANDS) {
        EACH_ITEM(piece, HEIGHT * DIVIDE_UP(LANES, 4), b.fft.thread, THREADS) {
            load_soon(b.data + (int)(next_band - b.index) * LANES + piece % HEIGHT * SPAN +
                      piece / HEIGHT * 4);
        }
    }
    second_stage(b.fft, INVERSE);
    if (holds_words(b)) {
        inverse_first(b.fft, x, b.fft.thread);
    } else {
        EACH(i, COLUMN_FIRST) x[i] = 0; // left unset, x would hold its registers in every pass
    }
    sync_group();
    if (holds_words(b)) {
        const double2 amount = amount_of(two);
        EACH(i, COLUMN_FIRST) {
            const element_scale scale = own_scale(b, i);
            double2 words = (double2)(round_word(x[i].x, scale.first, seen),
                                      round_word(x[i].y, scale.second, seen));
            if (own_element(b, i) == two.word / 2) words -= amount;
            double carry;
            x[i].x = compute_now(split_word(words.x, scale.first, &carry));
            x[i].y = compute_now(split_word(words.y + carry, scale.second, &carry));
            carry_line(b, own_lane(b) + 1)[own_row(b, i)] = carry;
        }
    }
    sync_group();
}

// From digits in x and carries in lines 0 to LANES - 1 to all but the spectrum's last stage.
INLINE void digits_to_spectrum(band b, number *x) {
    sync_group();
    if (holds_words(b)) {
        EACH(i, COLUMN_FIRST) {
            const element_scale scale = own_scale(b, i);
            x[i] = absorb_carry(x[i], carry_line(b, own_lane(b))[own_row(b, i)], scale.first) *
                   (double2)(scale.first.weight, scale.second.weight);
        }
    }
    sync_group();
    if (holds_words(b)) forward_first(b.fft, x, b.fft.thread);
    second_stage(b.fft, FORWARD);
}

INLINE void store_spectrum(band b) { last_stage(b.fft, FORWARD, b.data, SPAN); }
