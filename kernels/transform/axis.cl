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
// After the first stage, the blocks of one k1 are a transform of their own. So the later stages can
// be shared out among squads (squads.cl). And the tile need not hold all the k1 at once. It can
// take them in two rounds, while the other half waits in the registers of the first stage's
// threads. Or it can take the parts of the numbers apart, in a sweep for each (ntt/elements.cl).

enum { COLUMN_PASS, MIDDLE_PASS, ROW_PASS };

typedef struct {
    uint first, second, third, last; // the radices; the inner two may be 1
    uint lanes;
    uint pitch;   // from one line to the next: its size, padded against bank conflicts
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
INLINE uint line_size(axis_shape s) { return s.third * block_size(s); }
INLINE uint first_stage_items(axis_shape s) { return inner_blocks(s) * block_size(s); }
INLINE uint round_share(axis_shape s) { return s.first / s.rounds; } // of the k1
INLINE uint squad_share(axis_shape s) { return DIVIDE_UP(round_share(s), s.threads / s.squad); }

INLINE axis open_axis(axis_shape s, uint thread, uint sweep, local part2 *memory,
                      global const twiddle *record) {
    const uint slots = round_share(s) * s.second * s.pitch;
    const slot tile = first_slot(memory, is_apart(s) ? 0 : slots);
    const axis a = {s, thread, 0, sweep, tile, record, memory + slots};
    return a;
}

#define EACH_ROUND(a)                                                                              \
    _Pragma("unroll 1") for ((a).round = 0; (a).round < (a).shape.rounds; (a).round++)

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
