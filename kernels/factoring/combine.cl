// The row pass of a batch: several spectra in, and several sums of products out.
//
// The values that the column pass has left in their matrices *arrive*: each ends its forward
// transform, and goes to its slot. Each formula multiplies bins from any slots, and begins the
// inverse transform of its result in a matrix, as soon as the arrivals that it needs are there:
//
//     matrix 0 --> rows' FFT --> slot X;     slot X     --> X X  --> inverse FFT --> matrix 0;
//     matrix 1 --> rows' FFT --> slot Y;     slots X, Y --> X Y  --> inverse FFT --> matrix 1
//
// A thread has the same bins of every value, so it reads only what it has written itself, and
// mostly finds that in the cache. The product of passes/rows.cl is linear in each factor, so sums
// and differences can be formed on either side of it.
//
// Memory's speed is the limit here. So a value that is needed only until its matrix gets a result
// *stays* in that matrix's rows, where the result overwrites it while it is still in the cache.

// An operand is a slot's number; if its value stays in matrix k, plus (k + 1) * STAYS.
#define STAYS 0x10000

// As in src/engine/batch.h: left (right - less), perhaps doubled, + sign other_left other_right.
typedef struct {
    uint left, right, less, doubles;
    int sign;
    uint other_left, other_right;
} formula;

// What one launch does for each member. Arguments that are vectors can be read at an index that is
// not a constant, where an array would be copied to memory.
typedef struct {
    uint4 matrices, slots; // of the arrivals; each slot as an operand
    uint4 arrived;         // how many of them come before each formula
    uint8 first, second, third, fourth;
    uint formulas, members;
} batch_step;

#define NTH_OF_FOUR(n, a, b, c, d) ((n) == 0 ? (a) : (n) == 1 ? (b) : (n) == 2 ? (c) : (d))

INLINE uint nth_of(uint4 all, uint n) { return NTH_OF_FOUR(n, all.x, all.y, all.z, all.w); }

INLINE formula nth_formula(batch_step step, uint n) {
    const uint8 f = NTH_OF_FOUR(n, step.first, step.second, step.third, step.fourth);
    const formula unpacked = {f.s0, f.s1, f.s2, f.s3, (int)f.s4, f.s5, f.s6};
    return unpacked;
}

// Where a thread finds its block of each of its member's values.
typedef struct {
    global part2 *data; // the first matrix
    place slots;        // this pair's part of the first slot
    uint members, frequency, sweep, block;
} block_finder;

typedef struct {
    place start;
    int to_mirror;
    uint sweep;
} block_place;

// A row that is its own mirror has no room for both lanes, and interleaved rows are not in one
// piece.
INLINE block_place place_of_block(block_finder at, uint operand) {
    const uint frequency = at.frequency, row = row_start(frequency);
    const bool stays = !INTERLEAVED && operand >= STAYS && !is_own_mirror(frequency, ROWS);
    const place start =
        stays
            ? place_after(first_place(matrix_of(at.data, (operand / STAYS - 1) * at.members)), row)
            : place_after(at.slots, (long)(operand % STAYS * at.members) * PAIR_BINS);
    const block_place found = {place_after(start, at.block),
                               stays ? row_start(lane_frequency(frequency, 1)) - row : ROW_LENGTH,
                               at.sweep};
    return found;
}

INLINE place bin_in(block_place at, uint lane, uint i) {
    return place_after(place_after(at.start, lane ? at.to_mirror : 0), i * ROW_BLOCKS);
}

INLINE void store_block(block_finder finder, uint operand, const bins *x) {
    const block_place at = place_of_block(finder, operand);
    EACH(i, ROW_LAST) {
        store_element(bin_in(at, 0, i), tighten(x->bin[i]), at.sweep);
        store_element(bin_in(at, 1, i), tighten(x->mirror[i]), at.sweep);
    }
}

INLINE void load_block(block_finder finder, uint operand, bins *x) {
    const block_place at = place_of_block(finder, operand);
    EACH(i, ROW_LAST) {
        x->bin[i] = load_element(bin_in(at, 0, i), at.sweep);
        x->mirror[i] = load_element(bin_in(at, 1, i), at.sweep);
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
INLINE void multiply_slots(block_finder at, uint left, uint right, uint less, twiddle root,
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

INLINE void evaluate(block_finder at, formula f, twiddle root, bins *x) {
    multiply_slots(at, f.left, f.right, f.less, root, x);
    if (f.doubles) add_block(x, x, false);
    if (f.sign == 0) return;
    bins other;
    multiply_slots(at, f.other_left, f.other_right, NO_SLOT, root, &other);
    add_block(x, &other, f.sign < 0);
}

INLINE void arrive(row_pair pair, block_finder at, uint matrix, uint slot) {
    const axis a = pair.fft;
    load_rows(pair, written_spectrum(matrix_of(at.data, matrix * at.members)));
    EACH_STORED_BLOCK(block, a, pair) {
        twiddle w[MAX_RADIX];
        bins x;
        at.block = block;
        get_last_twiddles(a, w, block);
        get_bins(a, &x, w, block);
        store_block(at, slot, &x);
    }
}

INLINE void depart(row_pair pair, block_finder at, formula f, uint matrix) {
    const axis a = pair.fft;
    EACH_STORED_BLOCK(block, a, pair) {
        twiddle w[MAX_RADIX];
        bins x;
        at.block = block;
        get_last_twiddles(a, w, block);
        evaluate(at, f, w[1], &x);
        put_bins(a, &x, w, block);
    }
    store_rows(pair, written_spectrum(matrix_of(at.data, matrix * at.members)));
}

// Parts one value's use of the tile from the next one's. And one thread may store a result where
// another has left a value.
INLINE void sync_team(void) {
    if (PTX_GENERATION) {
        sync_threads(ROW_THREADS);
    } else {
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
}

INLINE void combine_sweep(row_pair pair, global part2 *data, place slots, batch_step step) {
    const block_finder at = {data, slots, step.members, pair.frequency, pair.fft.sweep, 0};
    if (step.arrived.x == 0) copy_twiddles(pair.fft);
    await_copies();
    _Pragma("unroll 1") for (uint n = 0, k = 0; n < step.formulas; n++) {
        _Pragma("unroll 1") for (; k < nth_of(step.arrived, n); k++) {
            sync_team();
            arrive(pair, at, nth_of(step.matrices, k), nth_of(step.slots, k));
        }
        sync_team();
        depart(pair, at, nth_formula(step, n), n);
    }
    sync_team();
}

// Neighbouring teams take the same pair of neighbouring members, so that even the shortest lengths
// fill a group. The store counts each member's slots as slots of their own.
GROUP_KERNEL void combine_rows(global part2 *data, global const twiddle *twiddles, PIECE_PARAMETERS,
                               uint4 matrices, uint4 slots, uint4 arrived, uint8 first,
                               uint8 second, uint8 third, uint8 fourth, uint formulas,
                               uint members) {
    local part2 memory[ROW_ROOM];
    const batch_step step = {matrices, slots,  arrived,  first,  second,
                             third,    fourth, formulas, members};
    const uint task = get_group_id(0) * TEAMS + own_team();
    const uint frequency = task / members, member = task % members;
    IN_EACH_SWEEP(
        pair, frequency, memory, twiddles,
        combine_sweep(pair, matrix_of(data, member),
                      place_after(FIRST_SLOT_OF(frequency, pair.fft.sweep), member * PAIR_BINS),
                      step));
}
