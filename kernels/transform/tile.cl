// Where the elements lie in a group's tile, and how a butterfly reads and writes them there.
//
// With second = 2, last = 3 and two lanes, the sites hold:
//
//     block   0 (i1=0 i2=0)     1 (i1=0 i2=1)     2 (i1=1 i2=0)
//     n     | 0 0 1 1 2 2 pad | 3 3 4 4 5 5 pad | 6 6 7 7 8 8 pad | ...
//     lane    0 1 0 1 0 1       0 1 0 1 0 1       0 1 0 1 0 1
//
// With a third radix, only whole lines are padded.
//
// Where local memory is short, a number goes through the tile in parts. The rows of the exact
// engine can take its large part and the rest in a sweep each (ntt/elements.cl). Otherwise, or
// besides, the tile is cut: a site has room for just one piece of 64 bits. The numbers then stay in
// the threads' registers, and the tile only serves to exchange them between one stage and the next,
// a piece at a time.
//
// Rows that go in sweeps may fill local memory exactly, and leave no room for padding. So their
// tile is swizzled instead: the lowest bits of each site's number are XORed with those of its i2.

// The sites that one butterfly reads and writes.
typedef struct {
    site start;
    uint stride;
    uint pitch, mask;
    uint swizzled_bits; // of the first site's number, which `start` leaves out
} strided_sites;

// `line` is branch * second + i2.
INLINE strided_sites sites_at(axis a, uint line, uint offset, uint stride) {
    const axis_shape s = a.shape;
    const uint mask = a.swizzle;
    const uint padding = line / s.second * branch_padding(s);
    const site start = site_after(site_after(a.tile, line * s.pitch + padding), offset & ~mask);
    const strided_sites sites = {start, stride, s.pitch, mask, (offset ^ line) & mask};
    return sites;
}

// In a swizzled tile all sizes are powers of 2, so a step and the start have no bit in common, and
// the step can be swizzled on its own, as a constant.
INLINE site site_of(strided_sites s, uint i) {
    const uint step = i * s.stride, step_bits = (step ^ step / s.pitch) & s.mask;
    return site_after(site_after(s.start, s.swizzled_bits ^ step_bits), step & ~s.mask);
}

// Items follow the matrix, so each later index is renumbered here.
INLINE strided_sites first_stage_sites(axis a, uint item) {
    const axis_shape s = a.shape;
    const uint block = from_middle(item / block_size(s) % s.third, s.third);
    const uint in_block = (item + from_middle(0, s.last) * s.lanes) % block_size(s);
    return sites_at(a, from_middle(item / line_size(s), s.second), block * block_size(s) + in_block,
                    branch_pitch(s));
}

// In the second stage and the third, each butterfly belongs to a set that shares its twiddles:
//
//     stage    a set for each    a butterfly's sites are
//     second   branch            a line apart
//     third    line              a block apart
INLINE uint set_size(axis_shape s, uint stage) {
    return stage == THIRD_STAGE ? block_size(s) : line_size(s);
}

INLINE strided_sites inner_stage_sites(axis a, uint stage, uint item) {
    const axis_shape s = a.shape;
    const uint set = item / set_size(s, stage), offset = item % set_size(s, stage);
    return stage == THIRD_STAGE ? sites_at(a, set, offset, block_size(s))
                                : sites_at(a, set * s.second, offset, s.pitch);
}

// An item is one lane of a block, or in the rows a whole block.
INLINE strided_sites last_stage_sites(axis a, uint item, uint butterfly) {
    const axis_shape s = a.shape;
    const uint block = s.pass == ROW_PASS ? item : nth_block(s, item / s.lanes);
    const uint lane = s.pass == ROW_PASS ? butterfly : item % s.lanes;
    const uint line = s.third == 1 ? block : block / inner_blocks(s) * s.second + block % s.second;
    return sites_at(a, line, block / s.second % s.third * block_size(s) + lane, s.lanes);
}

// `butterfly` is 0, except for the second lane in the rows' last stage.
INLINE strided_sites stage_sites(axis a, uint stage, uint item, uint butterfly) {
    if (stage == FIRST_STAGE) return first_stage_sites(a, item);
    if (stage == LAST_STAGE) return last_stage_sites(a, item, butterfly);
    return inner_stage_sites(a, stage, item);
}

// These take a butterfly's numbers from where they wait between stages, and put them back.
INLINE void gather(axis a, uint stage, number *x, uint item, uint butterfly) {
    const uint radix = stage_radix(a.shape, stage);
    const strided_sites from = stage_sites(a, stage, item, butterfly);
    EACH(i, radix)
        x[i] = is_cut(a) ? a.held->of[butterfly * radix + i] : read_site(site_of(from, i), a.sweep);
    FAULT_SITE(IN_TILE, x, radix);
}

INLINE void scatter(axis a, uint stage, const number *x, uint item, uint butterfly) {
    const uint radix = stage_radix(a.shape, stage);
    const strided_sites to = stage_sites(a, stage, item, butterfly);
    EACH(i, radix) {
        if (is_cut(a)) {
            a.held->of[butterfly * radix + i] = x[i];
        } else {
            write_site(site_of(to, i), x[i], a.sweep);
        }
    }
}

// Writes one piece of each number that this thread holds for a stage to its site, or reads it.
INLINE void move_pieces(axis a, uint stage, uint piece, bool writes) {
    const uint size = item_size(a.shape, stage), radix = stage_radix(a.shape, stage);
    _Pragma("unroll") for (uint turn = 0; turn < MOST_TURNS; turn++) {
        if (!has_item(a, stage, turn)) continue;
        const uint item = item_in_turn(a, stage, turn);
        EACH_HELD(i, size) {
            local part *at = piece_in(site_of(stage_sites(a, stage, item, i / radix), i % radix));
            number *x = a.held->of + turn * size + i;
            if (writes) {
                *at = piece_of(*x, piece, a.sweep);
            } else {
                *x = with_piece(*x, piece, *at, a.sweep);
            }
        }
    }
}

// Hands the numbers on from the threads of one stage to those of the next. Only those next to the
// first stage go beyond their squad.
INLINE void exchange(axis a, uint from, uint to) {
    const uint threads = run_threads(a.shape, min(from, to));
    if (!HAS_CUT_TILE || !is_cut(a)) {
        sync_threads(threads);
        return;
    }
    _Pragma("unroll") for (uint piece = 0; piece < NUMBER_PIECES; piece++) {
        if (!takes_piece(a.sweep, piece)) continue;
        // A thread writes the first piece where it last read, which no other can be reading.
        if (piece > 0) sync_threads(threads);
        move_pieces(a, from, piece, true);
        sync_threads(threads);
        move_pieces(a, to, piece, false);
    }
}

// Gives an axis the registers in which its numbers wait, should its tile be cut.
INLINE axis holding(axis a, held_numbers *held) {
    EACH_HELD(i, MOST_HELD) held->of[i] = zero();
    a.held = held;
    return a;
}
