// How carries cross a band.
//
// While a thread holds its elements in registers, its sites in the tile are free for carries. Each
// carry moves one element to the right, through a cell. The last lane's goes to cell 0, where it is
// exchanged for the one that comes in from the band before.
//
//     cell 0 --> lane 0 --> cell 1 --> lane 1 --> ... --> lane LANES - 1 --> cell 0
//
// The next band after the last is band 0, one row further down; the last row wraps round to the
// first because 2^p = 1, or -1.

// Unless the tile is cut, the sites of a row's lanes have room for two sets of cells. Neighbouring
// threads use different sets, which avoids conflicts.
INLINE local part *carry_cell(band b, uint step, uint lane) {
    const strided_sites sites = first_stage_sites(b.fft, b.fft.thread - own_lane(b));
    const site row = site_after(sites.start, step * sites.stride);
    if (is_cut(b.fft)) return piece_in(row) + lane;
    const uint set = 8 % LANES == 0 ? b.fft.thread / 8 % 2 : 0;
    return parts_of(row) + set * LANES + lane;
}

// The cell before (0) or after (1) input i of this thread's butterfly.
INLINE local part *own_cell(band b, uint i, uint side) {
    return carry_cell(b, own_step(b, i), (own_lane(b) + side) % LANES);
}

// The lanes of a row share the work on cell 0: the jth row of this thread is that at step i.
#define EDGE_ROWS DIVIDE_UP(COLUMN_FIRST, LANES)
#define EACH_EDGE_ROW(j, i, b)                                                                     \
    EACH(j, EDGE_ROWS)                                                                             \
        for (uint i = j * LANES + own_lane(b), once = holds_words(b) && i < COLUMN_FIRST; once;    \
             once = 0)

// The row in which the next band takes the carry that leaves this band's row.
INLINE uint row_in_next_band(band b, uint row) {
    return b.index + 1 < BANDS ? row : (row + 1) % HEIGHT;
}

// That carry, from the row at this step. Modulo 2^p + 1, the twist starts afresh LAYERS times in
// the matrix, each time with the other sign. The digits are kept with that sign in them, so a carry
// changes its own as it crosses such a seam.
INLINE part outgoing_carry(band b, uint step) {
    const part carry = *carry_cell(b, step, 0);
    const bool is_at_seam =
        NEGACYCLIC && b.index + 1 == BANDS && (row_at_step(b, step) + 1) % (HEIGHT / LAYERS) == 0;
    return is_at_seam ? -carry : carry;
}
