// The row pass of a batch: several spectra in, and several sums of products out.
//
// The values that the column pass has left in their matrices *arrive* first: each ends its forward
// transform, and goes to its slot. Then each formula multiplies bins from any slots, and begins the
// inverse transform of its result in a matrix:
//
//     matrix 0 --> rows' FFT --> slot X        slots X, Y --> X Y  --> inverse FFT --> matrix 0
//     matrix 1 --> rows' FFT --> slot Y        slot Y     --> Y Y  --> inverse FFT --> matrix 1
//
// A thread has the same bins of every value, so it reads only what it has written itself, and
// mostly finds that in the cache. The product of passes/rows.cl is linear in each factor, so sums
// and differences can be formed on either side of it.

// As in src/engine/batch.h: left (right - less), perhaps doubled, + sign other_left other_right.
typedef struct {
    uint left, right, less, doubles;
    int sign;
    uint other_left, other_right;
} formula;

// What one launch does for each member. Arguments that are vectors can be read at an index that is
// not a constant, where an array would be copied to memory.
typedef struct {
    uint4 matrices, slots; // of the arrivals
    uint8 first, second, third, fourth;
    uint arrivals, formulas, members;
} batch_step;

#define NTH_OF_FOUR(n, a, b, c, d) ((n) == 0 ? (a) : (n) == 1 ? (b) : (n) == 2 ? (c) : (d))

INLINE uint nth_of(uint4 all, uint n) { return NTH_OF_FOUR(n, all.x, all.y, all.z, all.w); }

INLINE formula nth_formula(batch_step step, uint n) {
    const uint8 f = NTH_OF_FOUR(n, step.first, step.second, step.third, step.fourth);
    const formula unpacked = {f.s0, f.s1, f.s2, f.s3, (int)f.s4, f.s5, f.s6};
    return unpacked;
}

// Where a thread's block lies in one member's slot 0. That member's next slot is `pitch` further
// on.
typedef struct {
    place start;
    uint pitch, sweep;
} block_place;

INLINE place bin_in(block_place at, uint slot, uint lane, uint i) {
    const place first = place_after(at.start, (long)((ulong)slot * at.pitch));
    return place_after(first, lane * ROW_LENGTH + i * ROW_BLOCKS);
}

INLINE void store_block(block_place at, uint slot, const bins *x) {
    EACH(i, ROW_LAST) {
        store_element(bin_in(at, slot, 0, i), tighten(x->bin[i]), at.sweep);
        store_element(bin_in(at, slot, 1, i), tighten(x->mirror[i]), at.sweep);
    }
}

INLINE void load_block(block_place at, uint slot, bins *x) {
    EACH(i, ROW_LAST) {
        x->bin[i] = load_element(bin_in(at, slot, 0, i), at.sweep);
        x->mirror[i] = load_element(bin_in(at, slot, 1, i), at.sweep);
    }
}

// x = x + y, or x - y
INLINE void add_block(bins *x, const bins *y, bool subtracts) {
    EACH(i, ROW_LAST) {
        x->bin[i] = add_or_subtract(x->bin[i], y->bin[i], subtracts);
        x->mirror[i] = add_or_subtract(x->mirror[i], y->mirror[i], subtracts);
    }
}

// x = left (right - less)
INLINE void multiply_slots(block_place at, uint left, uint right, uint less, twiddle root,
                           bins *x) {
    bins y;
    load_block(at, right, &y);
    if (less != NO_SLOT) {
        load_block(at, less, x);
        add_block(&y, x, true);
    }
    if (left == right && less == NO_SLOT) {
        EACH(i, ROW_LAST) x->bin[i] = y.bin[i], x->mirror[i] = y.mirror[i];
    } else {
        load_block(at, left, x);
    }
    EACH(i, ROW_LAST)
        multiply_bin(x->bin + i, x->mirror + i, y.bin[i], y.mirror[i], false, root, i);
}

INLINE void evaluate(block_place at, formula f, twiddle root, bins *x) {
    multiply_slots(at, f.left, f.right, f.less, root, x);
    if (f.doubles) add_block(x, x, false);
    if (f.sign == 0) return;
    bins other;
    multiply_slots(at, f.other_left, f.other_right, NO_SLOT, root, &other);
    add_block(x, &other, f.sign < 0);
}

INLINE block_place place_of_block(row_pair pair, place slots, batch_step step, uint block) {
    const block_place at = {place_after(slots, block), step.members * PAIR_BINS, pair.fft.sweep};
    return at;
}

// `data` is the member's first matrix, and `slots` this pair's part of its first slot. The barriers
// part one value's use of the tile from the next one's.
INLINE void combine_sweep(row_pair pair, global part2 *data, place slots, batch_step step) {
    const axis a = pair.fft;
    if (step.arrivals == 0) copy_twiddles(a);
    await_copies();
    _Pragma("unroll 1") for (uint n = 0; n < step.arrivals; n++) {
        load_rows(pair, written_spectrum(matrix_of(data, nth_of(step.matrices, n) * step.members)));
        EACH_STORED_BLOCK(block, a, pair) {
            twiddle w[MAX_RADIX];
            bins x;
            get_last_twiddles(a, w, block);
            get_bins(a, &x, w, block);
            store_block(place_of_block(pair, slots, step, block), nth_of(step.slots, n), &x);
        }
        sync_threads(ROW_THREADS);
    }
    _Pragma("unroll 1") for (uint n = 0; n < step.formulas; n++) {
        sync_threads(ROW_THREADS);
        EACH_STORED_BLOCK(block, a, pair) {
            twiddle w[MAX_RADIX];
            bins x;
            get_last_twiddles(a, w, block);
            evaluate(place_of_block(pair, slots, step, block), nth_formula(step, n), w[1], &x);
            put_bins(a, &x, w, block);
        }
        store_rows(pair, written_spectrum(matrix_of(data, n * step.members)));
    }
    sync_threads(ROW_THREADS);
}

// Neighbouring teams take the same pair of neighbouring members, so that even the shortest lengths
// fill a group. The store counts each member's slots as slots of their own.
GROUP_KERNEL void combine_rows(global part2 *data, global const twiddle *twiddles, PIECE_PARAMETERS,
                               uint4 matrices, uint4 slots, uint8 first, uint8 second, uint8 third,
                               uint8 fourth, uint arrivals, uint formulas, uint members) {
    local part2 memory[ROW_ROOM];
    const batch_step step = {matrices, slots,    first,    second, third,
                             fourth,   arrivals, formulas, members};
    const uint task = get_group_id(0) * TEAMS + own_team();
    const uint frequency = task / members, member = task % members;
    IN_EACH_SWEEP(
        pair, frequency, memory, twiddles,
        combine_sweep(pair, matrix_of(data, member),
                      place_after(FIRST_SLOT_OF(frequency, pair.fft.sweep), member * PAIR_BINS),
                      step));
}
