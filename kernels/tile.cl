// How a group lays out the transforms along one axis of the matrix, and shares them out.
//
// A group transforms `lanes` sequences at once, in stages that exchange data through its tile.
// Position n = (i1 * second + i2) * last + i3 of each lies in block i1 * second + i2. With
// second = 2, last = 3 and two lanes:
//
//     block   0 (i1=0 i2=0)     1 (i1=0 i2=1)     2 (i1=1 i2=0)
//     n     | 0 0 1 1 2 2 pad | 3 3 4 4 5 5 pad | 6 6 7 7 8 8 pad | ...
//     lane    0 1 0 1 0 1       0 1 0 1 0 1       0 1 0 1 0 1
//
// Each stage changes one index i into a frequency index k, in place, and the frequency of the
// result is k1 + first * (k2 + second * k3). A `third` radix, if there is one, puts that many
// blocks in the place of each, with no padding between them.
//
// After the first stage, the blocks of one k1 are a transform of their own. So the threads form
// squads that each take some k1, and need no barrier but their own until they are back. And the
// tile need not hold all the k1 at once. It can take them in two rounds, while the other half
// waits in the registers of the first stage's threads. Or it can take the parts of the numbers
// apart, in a sweep for each (ntt/elements.cl).
//
// The large parts alone may then fill local memory, and leave no room for padding. So that tile is
// swizzled instead: the lowest bits of each slot's number are XORed with those of its i2.

enum { COLUMN_PASS, MIDDLE_PASS, ROW_PASS };

typedef struct {
    uint first, second, third, last; // the radices; the inner two may be 1
    uint lanes;
    uint pitch;   // from one i2 to the next: third * last * lanes, padded against bank conflicts
    uint rounds;  // 1 or 2
    uint threads; // that share this tile
    uint squad;   // threads in each: some warps, or all
    uint pass;    // COLUMN_PASS, MIDDLE_PASS or ROW_PASS
    uint third_twiddles, last_twiddles, first_twiddles; // see twiddles.cl
} axis_shape;

// From the constants of the pass whose names begin with PASS.
#define AXIS_SHAPE(PASS, lanes)                                                                    \
    {                                                                                              \
        PASS##_FIRST, PASS##_SECOND, PASS##_THIRD, PASS##_LAST, lanes, PASS##_PITCH,               \
            PASS##_ROUNDS, PASS##_THREADS, PASS##_SQUAD, PASS##_PASS, PASS##_THIRD_TWIDDLES,       \
            PASS##_LAST_TWIDDLES, PASS##_FIRST_TWIDDLES                                            \
    }

// With padding between the fields, or a size that is no multiple of 16 bytes, NVIDIA's compiler
// would keep this in memory.
typedef struct {
    axis_shape shape;
    uint thread, round;
    uint sweep; // which parts of the numbers it takes (ntt/elements.cl)
    slot tile;
    global const twiddle *record;
    local part2 *copies; // of the record
} axis;

INLINE bool is_outermost(axis_shape s) { return s.pass == COLUMN_PASS; } // no axis comes before it
INLINE bool is_apart(axis_shape s) { return s.pass == ROW_PASS && ROW_APART; }
INLINE uint inner_blocks(axis_shape s) { return s.second * s.third; }
INLINE uint axis_blocks(axis_shape s) { return s.first * inner_blocks(s); }
INLINE uint block_size(axis_shape s) { return s.last * s.lanes; }
INLINE uint first_items(axis_shape s) { return inner_blocks(s) * block_size(s); }
INLINE uint round_share(axis_shape s) { return s.first / s.rounds; } // of the k1
INLINE uint squad_share(axis_shape s) { return DIVIDE_UP(round_share(s), s.threads / s.squad); }

// The bits that are swizzled. Local memory serves eight slots at once if they differ modulo 8.
INLINE uint swizzle_mask(axis_shape s) {
    const uint least = s.second < s.pitch ? s.second : s.pitch;
    return is_apart(s) ? (least - 1) % 8 : 0;
}

INLINE axis open_axis(axis_shape s, uint thread, uint sweep, local part2 *memory,
                      global const twiddle *record) {
    const uint slots = round_share(s) * s.second * s.pitch;
    const slot tile = first_slot(memory, is_apart(s) ? 0 : slots);
    const axis a = {s, thread, 0, sweep, tile, record, memory + slots};
    return a;
}

#define EACH_ROUND(a)                                                                              \
    _Pragma("unroll 1") for ((a).round = 0; (a).round < (a).shape.rounds; (a).round++)

// Input i of the first stage's item is at this position of lane item % lanes.
INLINE uint first_position(axis_shape s, uint item, uint i) {
    return item / s.lanes + i * inner_blocks(s) * s.last;
}

// The last stage numbers the blocks (k1 * third + k3) * second + k2, so that neighbouring threads
// are a pitch apart. Its output 0 has this frequency, and the next axis_blocks more.
INLINE uint block_frequency(axis_shape s, uint block) {
    return block / inner_blocks(s) + block % inner_blocks(s) * s.first;
}

// A stage has `each` items for every k1. This thread's in this round run from its start to its end,
// `squad` apart.
INLINE uint squad_start(axis a, uint each) {
    const axis_shape s = a.shape;
    const uint k1 = a.round * round_share(s) + a.thread / s.squad * squad_share(s);
    return k1 * each + a.thread % s.squad;
}

INLINE uint squad_end(axis a, uint each) {
    const axis_shape s = a.shape;
    const uint in_round = min((a.thread / s.squad + 1) * squad_share(s), round_share(s));
    return (a.round * round_share(s) + in_round) * each;
}

INLINE bool has_one_item(axis a, uint each) {
    return runs_once(squad_share(a.shape) * each, a.shape.squad);
}

#define EACH_SQUAD_ITEM(item, a, each)                                                             \
    _Pragma("unroll 1") for (uint item = squad_start(a, each), goes_on = true;                     \
                             goes_on && item < squad_end(a, each);                                 \
                             item += (a).shape.squad, goes_on = !has_one_item(a, each))

// The slots that one butterfly reads and writes.
typedef struct {
    slot start;
    uint stride, sweep;
    uint pitch, mask;
    uint swizzled_bits; // of the first slot's number, which `start` leaves out
} strided_slots;

// `line` is k1 * second + i2.
INLINE strided_slots slots_at(axis a, uint line, uint offset, uint stride) {
    const axis_shape s = a.shape;
    const uint mask = swizzle_mask(s);
    line -= a.round * round_share(s) * s.second;
    const slot start = slot_after(slot_after(a.tile, line * s.pitch), offset & ~mask);
    const strided_slots slots = {start, stride, a.sweep, s.pitch, mask, (offset ^ line) & mask};
    return slots;
}

// In a swizzled tile all sizes are powers of 2, so a step and the start have no bit in common, and
// the step can be swizzled on its own, as a constant.
INLINE slot slot_of(strided_slots s, uint i) {
    const uint step = i * s.stride, step_bits = (step ^ step / s.pitch) & s.mask;
    return slot_after(slot_after(s.start, s.swizzled_bits ^ step_bits), step & ~s.mask);
}

// The same in either round.
INLINE strided_slots first_slots(axis a, uint item) {
    const axis_shape s = a.shape;
    const uint line_size = s.third * block_size(s);
    a.round = 0;
    return slots_at(a, item / line_size, item % line_size, s.second * s.pitch);
}

INLINE strided_slots last_slots(axis a, uint block, uint lane) {
    const axis_shape s = a.shape;
    const uint line = s.third == 1 ? block : block / inner_blocks(s) * s.second + block % s.second;
    return slots_at(a, line, block / s.second % s.third * block_size(s) + lane, s.lanes);
}

INLINE void gather(uint radix, number *x, strided_slots from) {
    EACH(i, radix) x[i] = read_slot(slot_of(from, i), from.sweep);
}

INLINE void scatter(uint radix, const number *x, strided_slots to) {
    EACH(i, radix) write_slot(slot_of(to, i), x[i], to.sweep);
}

// Of a first-stage butterfly's outputs x, those of the current round come first. This moves the
// other round's there.
INLINE void swap_rounds(axis_shape s, number *x) {
    number before[MAX_RADIX];
    EACH(i, s.first) before[i] = x[i];
    EACH(i, s.first) x[i] = before[(i + round_share(s)) % s.first];
}

INLINE void begin_round(axis a, const number *x, uint item) {
    scatter(round_share(a.shape), x, first_slots(a, item));
}

INLINE void end_round(axis a, number *x, uint item) {
    gather(round_share(a.shape), x, first_slots(a, item));
    swap_rounds(a.shape, x);
}
