// Where the elements lie in a group's tile, and how a butterfly reads and writes them there.
//
// With second = 2, last = 3 and two lanes, the slots hold:
//
//     block   0 (i1=0 i2=0)     1 (i1=0 i2=1)     2 (i1=1 i2=0)
//     n     | 0 0 1 1 2 2 pad | 3 3 4 4 5 5 pad | 6 6 7 7 8 8 pad | ...
//     lane    0 1 0 1 0 1       0 1 0 1 0 1       0 1 0 1 0 1
//
// With a third radix, only whole lines are padded.
//
// With the parts apart, the large ones alone may fill local memory, and leave no room for padding.
// So that tile is swizzled instead: the lowest bits of each slot's number are XORed with those of
// its i2.

// The bits that are swizzled. Local memory serves eight slots at once if they differ modulo 8.
INLINE uint swizzle_mask(axis_shape s) {
    const uint least = s.second < s.pitch ? s.second : s.pitch;
    return is_apart(s) ? (least - 1) % 8 : 0;
}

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

// The same in either round. Items follow the matrix, so each later index is renumbered here.
INLINE strided_slots first_stage_slots(axis a, uint item) {
    const axis_shape s = a.shape;
    a.round = 0;
    const uint block = from_middle(item / block_size(s) % s.third, s.third);
    const uint in_block = (item + from_middle(0, s.last) * s.lanes) % block_size(s);
    return slots_at(a, from_middle(item / line_size(s), s.second), block * block_size(s) + in_block,
                    s.second * s.pitch);
}

INLINE strided_slots last_stage_slots(axis a, uint block, uint lane) {
    const axis_shape s = a.shape;
    const uint line = s.third == 1 ? block : block / inner_blocks(s) * s.second + block % s.second;
    return slots_at(a, line, block / s.second % s.third * block_size(s) + lane, s.lanes);
}

INLINE void gather(uint radix, number *x, strided_slots from) {
    EACH(i, radix) x[i] = read_slot(slot_of(from, i), from.sweep);
    FAULT_SITE(IN_TILE, x, radix);
}

INLINE void scatter(uint radix, const number *x, strided_slots to) {
    EACH(i, radix) write_slot(slot_of(to, i), x[i], to.sweep);
}

// Moves x[by] to the front, and what was before it to the end.
INLINE void rotate_numbers(uint count, number *x, uint by) {
    number before[MAX_RADIX];
    EACH(i, count) before[i] = x[i];
    EACH(i, count) x[i] = before[(i + by) % count];
}

// Of a first-stage butterfly's outputs x, those of the current round come first. This moves the
// other round's there.
INLINE void swap_rounds(axis_shape s, number *x) { rotate_numbers(s.first, x, round_share(s)); }

// These take a round's share of a first-stage item to the tile, and back from it.
INLINE void begin_round(axis a, const number *x, uint item) {
    scatter(round_share(a.shape), x, first_stage_slots(a, item));
}

INLINE void end_round(axis a, number *x, uint item) {
    gather(round_share(a.shape), x, first_stage_slots(a, item));
    swap_rounds(a.shape, x);
}
