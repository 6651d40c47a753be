// The store: numbered slots in global memory, which each hold a value that is fully transformed.
//
// No buffer need be larger than a quarter of the memory, so the store is cut into four pieces by
// pairs of rows. A piece is laid out [pair][slot][bin], which keeps a team's operands close.

#define PAIR_BINS (2 * ROW_LENGTH)
#define ROW_BLOCKS (ROW_LENGTH / ROW_LAST)
#define NO_SLOT UINT_MAX

#define PIECE_PARAMETERS                                                                           \
    global part2 *piece0, global part2 *piece1, global part2 *piece2, global part2 *piece3,        \
        uint slot_count
#define FIRST_SLOT_OF(frequency, sweep)                                                            \
    first_slot_of(min(frequency, PAIRS - 1u), sweep, piece0, piece1, piece2, piece3, slot_count)

INLINE place pair_start(global part2 *piece, uint slot_count, uint pair_in_piece, uint sweep) {
    const long pair_size = (long)slot_count * PAIR_BINS;
    return place_after(first_bin(piece, PIECE_PAIRS * pair_size, sweep), pair_in_piece * pair_size);
}

INLINE place first_slot_of(uint frequency, uint sweep, PIECE_PARAMETERS) {
    const uint index = frequency / PIECE_PAIRS;
    global part2 *piece = index == 0 ? piece0 : index == 1 ? piece1 : index == 2 ? piece2 : piece3;
    return pair_start(piece, slot_count, frequency % PIECE_PAIRS, sweep);
}

// A team that is not needed has no blocks.
#define EACH_STORED_BLOCK(block, a, pair) EACH_OWN_ITEM(block, a, LAST_STAGE) if (is_needed(pair))
