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
// Each stage turns one index i into a frequency index k, in place, and the frequency of the
// result is k1 + first * (k2 + second * k3). A `third` radix, if there is one, splits i2 in two.
//
// After the first stage, the blocks of one k1 are a transform of their own. The threads form
// squads that each take some k1, and so need no barrier but their own until they are back.

typedef struct {
    uint first, second, third, last; // the radices; the inner two may be 1
    uint lanes;
    uint pitch;     // from block to block: last * lanes, padded against bank conflicts
    uint threads;   // that share this tile
    uint squad;     // threads in each: a warp, or all
    uint outermost; // no axis comes before this one
} axis_shape;

typedef struct {
    axis_shape shape;
    uint thread;
    slot tile;
    global const twiddle *record;
    local part2 *copies; // of the record
} axis;

INLINE uint inner_blocks(axis_shape s) { return s.second * s.third; }
INLINE uint axis_blocks(axis_shape s) { return s.first * inner_blocks(s); }
INLINE uint block_size(axis_shape s) { return s.last * s.lanes; }
INLINE uint first_items(axis_shape s) { return inner_blocks(s) * block_size(s); }

INLINE axis open_axis(axis_shape s, uint thread, local part2 *memory,
                      global const twiddle *record) {
    const uint slots = axis_blocks(s) * s.pitch;
    const axis a = {s, thread, first_slot(memory, slots), record, memory + slots};
    return a;
}

// Input i of the first stage's item is at this position of lane item % lanes.
INLINE uint first_position(axis_shape s, uint item, uint i) {
    return item / s.lanes + i * inner_blocks(s) * s.last;
}

// Output 0 of the last stage in a block has this frequency, and the next axis_blocks more.
INLINE uint block_frequency(axis_shape s, uint block) {
    const uint inner = block % inner_blocks(s);
    return block / inner_blocks(s) + (inner / s.third + inner % s.third * s.second) * s.first;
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

// The slots that one butterfly reads and writes.
typedef struct {
    slot start;
    uint stride;
} strand;

INLINE strand strand_at(axis a, uint block, uint offset, uint stride) {
    const strand slots = {slot_after(slot_after(a.tile, block * a.shape.pitch), offset), stride};
    return slots;
}

INLINE strand first_strand(axis a, uint item) {
    const axis_shape s = a.shape;
    return strand_at(a, item / block_size(s), item % block_size(s), inner_blocks(s) * s.pitch);
}

INLINE strand last_strand(axis a, uint block, uint lane) {
    return strand_at(a, block, lane, a.shape.lanes);
}

INLINE void gather(uint radix, number *x, strand from) {
    EACH(i, radix) x[i] = read_slot(slot_after(from.start, i * from.stride));
}

INLINE void scatter(uint radix, const number *x, strand to) {
    EACH(i, radix) write_slot(slot_after(to.start, i * to.stride), x[i]);
}
