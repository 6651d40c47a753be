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
//
// After the first stage, the blocks of one k1 are a transform of their own. The threads form
// squads that each take some k1, and so need no barrier but their own until they are back.

typedef struct {
    uint first, second, last; // the radices; `second` may be 1
    uint lanes;
    uint pitch;     // from block to block: last * lanes, padded against bank conflicts
    uint threads;   // that share this tile
    uint squad;     // threads in each: a warp, or all
    uint outermost; // no axis comes before this one
} axis_shape;

typedef struct {
    axis_shape shape;
    uint thread;
    local number *tile;
    local number *twiddles; // a copy of the record
    global const number *record;
} axis;

// The slots that one butterfly reads and writes.
typedef struct {
    local number *start;
    uint stride;
} strand;

INLINE uint axis_blocks(axis_shape s) { return s.first * s.second; }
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

INLINE uint squad_share(axis_shape s) { return DIVIDE_UP(s.first, s.threads / s.squad); }

// A stage has `each` items for every k1. This thread's run from its start to its end, `squad`
// apart.
INLINE uint squad_start(axis a, uint each) {
    return a.thread / a.shape.squad * squad_share(a.shape) * each + a.thread % a.shape.squad;
}

INLINE uint squad_end(axis a, uint each) {
    return min((a.thread / a.shape.squad + 1) * squad_share(a.shape), a.shape.first) * each;
}

#define EACH_SQUAD_ITEM(item, a, each)                                                             \
    EACH_ITEM(item, squad_end(a, each), squad_start(a, each), (a).shape.squad)

// A record of twiddles (src/fft/twiddles.h) has the later stages' and then the first stage's.
// Its copy repeats those for each squad, which can then renew them without waiting for the others.
INLINE uint last_powers(axis_shape s) { return 1 + (s.last > 2) + (s.last > 4) + (s.last > 8); }

INLINE uint later_twiddle_count(axis_shape s) {
    return axis_blocks(s) + last_powers(s) * (s.first + s.second);
}

INLINE local number *first_twiddles(axis a) {
    return a.twiddles + later_twiddle_count(a.shape) + a.thread / a.shape.squad * a.shape.first;
}

// The record for sequences whose frequency along the earlier axes is `outer`.
INLINE global const number *record_of(axis_shape s, global const number *table, uint outer) {
    return table + outer * (later_twiddle_count(s) + s.first);
}

// Tables are read from local memory, where they need not queue behind the data.
INLINE void copy_twiddles(axis a) {
    const axis_shape s = a.shape;
    const uint later = later_twiddle_count(s);
    EACH_ITEM(i, s.outermost ? 0 : s.first, a.thread % s.squad, s.squad) {
        copy_soon(first_twiddles(a) + i, a.record + later + i);
    }
    EACH_ITEM(i, later, a.thread, s.threads) copy_soon(a.twiddles + i, a.record + i);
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
        if (i > 0 && !a.shape.outermost) x[i] = multiply(x[i], first_twiddles(a)[i]);
    }
    dft(a.shape.first, x);
    scatter(a.shape.first, x, first_strand(a, item));
}

INLINE void inverse_first(axis a, number *x, uint item) {
    gather(a.shape.first, x, first_strand(a, item));
    inverse_dft(a.shape.first, x);
    EACH(i, a.shape.first) {
        if (i > 0 && !a.shape.outermost) x[i] = multiply(x[i], conjugate(first_twiddles(a)[i]));
    }
}

typedef enum { FORWARD, INVERSE } direction;

// The whole second stage, with the barriers that part it from the other two.
INLINE void second_stage(axis a, direction way) {
    const axis_shape s = a.shape;
    sync_threads(way == FORWARD || s.second == 1 ? s.threads : s.squad);
    if (s.second == 1) return;
    EACH_SQUAD_ITEM(item, a, block_size(s)) {
        const uint block = item / block_size(s) * s.second;
        const strand slots = {a.tile + block * s.pitch + item % block_size(s), s.pitch};
        local const number *w = a.twiddles + block;
        number x[MAX_RADIX];
        gather(s.second, x, slots);
        if (way == FORWARD) {
            EACH(i, s.second)
                if (i > 0) x[i] = multiply(x[i], w[i]);
            dft(s.second, x);
        } else {
            inverse_dft(s.second, x);
            EACH(i, s.second)
                if (i > 0) x[i] = multiply(x[i], conjugate(w[i]));
        }
        scatter(s.second, x, slots);
    }
    sync_threads(way == FORWARD ? s.squad : s.threads);
}

// A table of these would be as large as the data. They are the powers of one root, so those whose
// exponent is a power of 2 come from two small tables, and the others from them.
INLINE void get_last_twiddles(axis a, number *w, uint block) {
    const axis_shape s = a.shape;
    local const number *factors = a.twiddles + axis_blocks(s);
    EACH(i, s.last) {
        const uint lowest_bit = i & -i;
        if (i != lowest_bit) {
            w[i] = multiply(w[i - lowest_bit], w[lowest_bit]);
        } else if (i > 0) {
            w[i] = factors[block / s.second];
            if (s.second > 1) w[i] = multiply(w[i], factors[s.first + block % s.second]);
            factors += s.first + s.second;
        }
    }
}

INLINE strand last_strand(axis a, uint block, uint lane) {
    const strand slots = {a.tile + block * a.shape.pitch + lane, a.shape.lanes};
    return slots;
}

INLINE void forward_last(axis a, number *x, const number *w, uint block, uint lane) {
    gather(a.shape.last, x, last_strand(a, block, lane));
    EACH(i, a.shape.last)
        if (i > 0) x[i] = multiply(x[i], w[i]);
    dft(a.shape.last, x);
}

INLINE void inverse_last(axis a, number *x, const number *w, uint block, uint lane) {
    inverse_dft(a.shape.last, x);
    EACH(i, a.shape.last)
        if (i > 0) x[i] = multiply(x[i], conjugate(w[i]));
    scatter(a.shape.last, x, last_strand(a, block, lane));
}

// The last stage for lanes that lie side by side in global memory, `stride` from one frequency to
// the next. These are the elements of one of its items.
INLINE run last_run(axis_shape s, uint item, uint stride) {
    const run r = {last_frequency(s, item / s.lanes, 0) * stride + item % s.lanes,
                   axis_blocks(s) * stride, s.last};
    return r;
}

INLINE void store_last_stage(axis a, spectrum band, uint stride) {
    const axis_shape s = a.shape;
    EACH_SQUAD_ITEM(item, a, s.second * s.lanes) {
        number x[MAX_RADIX], w[MAX_RADIX];
        get_last_twiddles(a, w, item / s.lanes);
        forward_last(a, x, w, item / s.lanes, item % s.lanes);
        store_elements(x, band, last_run(s, item, stride), BY_COLUMNS);
    }
}

// The inverse comes in two calls, between which the first loads into x are under way.
INLINE void start_last_stage(axis a, number *x, spectrum band, uint stride) {
    const uint each = a.shape.second * a.shape.lanes;
    EACH(i, a.shape.last) x[i] = 0; // left unset, x would hold its registers in every pass
    if (squad_start(a, each) < squad_end(a, each))
        start_loading(x, band, last_run(a.shape, squad_start(a, each), stride));
}

INLINE void finish_last_stage(axis a, number *x, spectrum band, uint stride) {
    const axis_shape s = a.shape;
    const uint each = s.second * s.lanes;
    const bool has_room = s.last <= 8; // in registers, for the next item to be on its way too
    EACH_SQUAD_ITEM(item, a, each) {
        const bool has_next =
            squad_share(s) * each > s.squad && item + s.squad < squad_end(a, each);
        number w[MAX_RADIX], next[MAX_RADIX];
        EACH(i, s.last) next[i] = 0;
        if (has_next && has_room) start_loading(next, band, last_run(s, item + s.squad, stride));
        get_last_twiddles(a, w, item / s.lanes);
        finish_loading(x, band, last_run(s, item, stride), BY_ROWS);
        inverse_last(a, x, w, item / s.lanes, item % s.lanes);
        if (has_next && !has_room) start_loading(next, band, last_run(s, item + s.squad, stride));
        EACH(i, s.last) x[i] = next[i];
    }
}
