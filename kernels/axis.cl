// The FFT along one axis of the matrix, in three stages that exchange data through local memory.
//
// A group transforms `lanes` sequences at once. Position n = (i1 * second + i2) * last + i3 of
// each lies in block i1 * second + i2 of the group's tile. With second = 2, last = 3, two lanes:
//
//     block   0 (i1=0 i2=0)     1 (i1=0 i2=1)     2 (i1=1 i2=0)
//     n     | 0 0 1 1 2 2 pad | 3 3 4 4 5 5 pad | 6 6 7 7 8 8 pad | ...
//     lane    0 1 0 1 0 1       0 1 0 1 0 1       0 1 0 1 0 1
//
// Each stage turns one index i into a frequency index k, in place, and the frequency of the
// result is k1 + first * (k2 + second * k3). Every stage has the same form. If earlier stages,
// of this axis or of those before it, have found the frequency to be k modulo K, then a stage of
// radix R multiplies input i by exp(-2 pi I * k i / (K R)) and takes a DFT of length R. So no
// separate multiplication lies between the axes.

typedef struct {
    uint first, second, last; // the radices; `second` may be 1
    uint lanes;
    uint pitch;     // from block to block: last * lanes, padded against bank conflicts
    uint threads;   // that share this tile
    bool outermost; // no axis comes before this one
} axis_shape;

typedef struct {
    axis_shape shape;
    uint thread;
    local number *tile;
    global const number *last_twiddles; // this axis's share of the last stage's, [i3][block]
    global const number *first_twiddles;
    local number *later_twiddles; // the second stage's [k1][i2], then the outer share [i3]
} axis;

// The slots that one butterfly reads and writes.
typedef struct {
    local number *start;
    uint stride;
} strand;

INLINE uint axis_blocks(axis_shape s) { return s.first * s.second; }
INLINE uint axis_length(axis_shape s) { return axis_blocks(s) * s.last; }
INLINE uint block_size(axis_shape s) { return s.last * s.lanes; }
INLINE uint first_items(axis_shape s) { return s.second * block_size(s); }

// Input i of the first stage's item is at this position of lane item % lanes.
INLINE uint first_position(axis_shape s, uint item, uint i) {
    return item / s.lanes + i * s.second * s.last;
}

// Output i of the last stage in a block has this frequency.
INLINE uint last_frequency(axis_shape s, uint block, uint i) {
    return block / s.second + block % s.second * s.first + i * axis_blocks(s);
}

// Prepares to transform sequences whose frequency along the earlier axes is `outer`.
// `memory` has room for the later twiddles and the tile; src/fft/twiddles.h describes the table.
INLINE axis open_axis(axis_shape s, uint thread, local number *memory, global const number *table,
                      uint outer) {
    const uint later = axis_blocks(s) + s.last;
    global const number *record = table + axis_length(s) + outer * (s.first + later);
    EACH_ITEM(i, later, thread, s.threads) memory[i] = record[s.first + i];
    const axis a = {s, thread, memory + later, table, record, memory};
    return a;
}

INLINE void gather(uint radix, number *x, strand from) {
    EACH(i, radix) x[i] = from.start[i * from.stride];
}

INLINE void scatter(uint radix, const number *x, strand to) {
    EACH(i, radix) to.start[i * to.stride] = x[i];
}

// Swapping real and imaginary parts on both sides turns a DFT into its inverse, unscaled.
INLINE void inverse_dft(uint radix, number *x) {
    EACH(i, radix) x[i] = x[i].yx;
    dft(radix, x);
    EACH(i, radix) x[i] = x[i].yx;
}

INLINE strand first_strand(axis a, uint item) {
    const axis_shape s = a.shape;
    const strand slots = {a.tile + item / block_size(s) * s.pitch + item % block_size(s),
                          s.second * s.pitch};
    return slots;
}

INLINE void forward_first(axis a, number *x, uint item) {
    EACH(i, a.shape.first) {
        if (i > 0 && !a.shape.outermost) x[i] = multiply(x[i], a.first_twiddles[i]);
    }
    dft(a.shape.first, x);
    scatter(a.shape.first, x, first_strand(a, item));
}

INLINE void inverse_first(axis a, number *x, uint item) {
    gather(a.shape.first, x, first_strand(a, item));
    inverse_dft(a.shape.first, x);
    EACH(i, a.shape.first) {
        if (i > 0 && !a.shape.outermost) x[i] = multiply(x[i], conjugate(a.first_twiddles[i]));
    }
}

typedef enum { FORWARD, INVERSE } direction;

// The whole second stage, with the barriers that part it from the other two.
INLINE void second_stage(axis a, direction way) {
    const axis_shape s = a.shape;
    sync_group();
    if (s.second == 1) return;
    EACH_ITEM(item, s.first * block_size(s), a.thread, s.threads) {
        const uint block = item / block_size(s) * s.second;
        const strand slots = {a.tile + block * s.pitch + item % block_size(s), s.pitch};
        local const number *w = a.later_twiddles + block;
        number x[MAX_RADIX];
        gather(s.second, x, slots);
        if (way == FORWARD) {
            EACH(i, s.second) if (i > 0) x[i] = multiply(x[i], w[i]);
            dft(s.second, x);
        } else {
            inverse_dft(s.second, x);
            EACH(i, s.second) if (i > 0) x[i] = multiply(x[i], conjugate(w[i]));
        }
        scatter(s.second, x, slots);
    }
    sync_group();
}

// A table of these would be as large as the data, so they are products of two small tables.
INLINE void get_last_twiddles(axis a, number *w, uint block) {
    const uint blocks = axis_blocks(a.shape);
    EACH(i, a.shape.last) {
        if (i > 0) w[i] = a.last_twiddles[i * blocks + block];
        if (i > 0 && !a.shape.outermost) w[i] = multiply(w[i], a.later_twiddles[blocks + i]);
    }
}

INLINE strand last_strand(axis a, uint block, uint lane) {
    const strand slots = {a.tile + block * a.shape.pitch + lane, a.shape.lanes};
    return slots;
}

INLINE void forward_last(axis a, number *x, const number *w, uint block, uint lane) {
    gather(a.shape.last, x, last_strand(a, block, lane));
    EACH(i, a.shape.last) if (i > 0) x[i] = multiply(x[i], w[i]);
    dft(a.shape.last, x);
}

INLINE void inverse_last(axis a, number *x, const number *w, uint block, uint lane) {
    inverse_dft(a.shape.last, x);
    EACH(i, a.shape.last) if (i > 0) x[i] = multiply(x[i], conjugate(w[i]));
    scatter(a.shape.last, x, last_strand(a, block, lane));
}

// The last stage for lanes that lie side by side in global memory, `stride` from one frequency
// to the next: forward from the tile to `band`, or inverse from `band` to the tile.
INLINE void last_stage(axis a, direction way, global number *band, uint stride) {
    const axis_shape s = a.shape;
    EACH_ITEM(item, axis_blocks(s) * s.lanes, a.thread, s.threads) {
        const uint block = item / s.lanes, lane = item % s.lanes;
        global number *spectrum = band + last_frequency(s, block, 0) * stride + lane;
        number x[MAX_RADIX], w[MAX_RADIX];
        if (way == FORWARD) {
            get_last_twiddles(a, w, block);
            forward_last(a, x, w, block, lane);
            EACH(i, s.last) spectrum[i * axis_blocks(s) * stride] = x[i];
        } else {
            EACH(i, s.last) x[i] = load_once(spectrum + i * axis_blocks(s) * stride);
            get_last_twiddles(a, w, block);
            inverse_last(a, x, w, block, lane);
        }
    }
}
