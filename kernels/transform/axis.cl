// The transforms along one axis of the matrix, and how they are cut into stages.
//
// A group transforms `lanes` sequences at once, in stages that exchange data through its tile.
// With the radices first, second and last, a position in a sequence is
//
//     n = (i1 * second + i2) * last + i3,
//
// and lies in block i1 * second + i2. Each stage changes one index i into a frequency index k, in
// place, and the frequency of the result is k1 + first * (k2 + second * k3). A `third` radix, if
// there is one, puts a line of that many blocks in the place of each; otherwise a line is one
// block. An item is one butterfly of a stage. In the tile each index starts at 0. In the matrix,
// 0 is the middle one, except in the columns' first stage (stages.cl).
//
// After the first stage, the blocks of one k1 are a transform of their own: a branch. So the later
// stages can be shared out among squads (squads.cl).
//
// A tile may be too small for the numbers, and then takes them in parts (tile.cl).

enum { COLUMN_PASS, MIDDLE_PASS, ROW_PASS };
enum { FIRST_STAGE, SECOND_STAGE, THIRD_STAGE, LAST_STAGE };

typedef struct {
    uint first, second, third, last; // the radices; the inner two may be 1
    uint lanes;
    uint pitch;   // from one line to the next: its size, padded against bank conflicts
    uint parts;   // in which a number goes through the tile; 1 if it goes whole
    uint threads; // that share this tile
    uint squad;   // threads in each: some warps, or all
    uint pass;    // COLUMN_PASS, MIDDLE_PASS or ROW_PASS
    uint third_twiddles, last_twiddles, first_twiddles; // see twiddles.cl
} axis_shape;

// From the constants of the pass whose names begin with PASS.
#define AXIS_SHAPE(PASS, lanes)                                                                    \
    {                                                                                              \
        PASS##_FIRST, PASS##_SECOND, PASS##_THIRD, PASS##_LAST, lanes, PASS##_PITCH, PASS##_PARTS, \
            PASS##_THREADS, PASS##_SQUAD, PASS##_PASS, PASS##_THIRD_TWIDDLES,                      \
            PASS##_LAST_TWIDDLES, PASS##_FIRST_TWIDDLES                                            \
    }

// What a thread keeps between two stages, if the tile cannot (tile.cl). NVIDIA's compiler would let
// a bare array share its storage with a butterfly's array of the same size, while both are in use.
typedef struct {
    number of[MOST_HELD];
} held_numbers;

// With padding between the fields, or a size that is no multiple of 16 bytes, NVIDIA's compiler
// would keep this in memory.
typedef struct {
    axis_shape shape;
    uint thread;
    uint swizzle; // the bits of a site's number that are swizzled (tile.cl)
    uint sweep;   // which parts of the numbers it takes (ntt/elements.cl)
    site tile;
    global const twiddle *record;
    local part2 *copies; // of the record
    held_numbers *held;
} axis;

INLINE bool is_outermost(axis_shape s) { return s.pass == COLUMN_PASS; } // no axis comes before it
INLINE uint inner_blocks(axis_shape s) { return s.second * s.third; }
INLINE uint axis_blocks(axis_shape s) { return s.first * inner_blocks(s); }
INLINE uint block_size(axis_shape s) { return s.last * s.lanes; }
INLINE uint line_size(axis_shape s) { return s.third * block_size(s); }
INLINE uint first_stage_items(axis_shape s) { return inner_blocks(s) * block_size(s); }

// Two branches that go together (interleave.cl) need padding between them, against bank conflicts.
INLINE uint branch_padding(axis_shape s) { return is_outermost(s) ? BRANCH_PADDING : 0; }
INLINE uint branch_pitch(axis_shape s) { return s.second * s.pitch + branch_padding(s); }

INLINE uint stage_radix(axis_shape s, uint stage) {
    if (stage == FIRST_STAGE) return s.first;
    return stage == SECOND_STAGE ? s.second : stage == THIRD_STAGE ? s.third : s.last;
}

// The numbers in one item. An item of the rows' last stage has the butterflies of both lanes.
INLINE uint item_size(axis_shape s, uint stage) {
    return stage_radix(s, stage) * (s.pass == ROW_PASS && stage == LAST_STAGE ? 2 : 1);
}

// Whether a site has room for just one of the 64-bit pieces that a number has in this sweep.
INLINE bool is_cut(axis a) { return a.shape.parts == NUMBER_PIECES && has_several_pieces(a.sweep); }

INLINE axis open_axis(axis_shape s, uint thread, uint sweep, local part2 *memory,
                      global const twiddle *record) {
    const uint sites = s.first * branch_pitch(s);
    const site tile = first_site(memory, s.parts > 1 ? 0 : sites);
    const axis a = {s,    thread, s.pass == ROW_PASS ? ROW_SWIZZLE : 0, sweep,
                    tile, record, memory + DIVIDE_UP(sites, s.parts)};
    return a;
}

// Which input of a butterfly the `index`th of its elements in the matrix is (stages.cl).
INLINE uint from_middle(uint index, uint radix) { return (index + radix - radix / 2) % radix; }

// The `i`th element of the first stage's item is at this position of lane item % lanes.
INLINE uint first_position(axis_shape s, uint item, uint i) {
    return item / s.lanes + i * inner_blocks(s) * s.last;
}

// The last stage numbers the blocks (k1 * third + k3) * second + k2, so that neighbouring threads
// are a pitch apart. Its output 0 has this frequency, and the next axis_blocks more.
INLINE uint block_frequency(axis_shape s, uint block) {
    return block / inner_blocks(s) + block % inner_blocks(s) * s.first;
}
