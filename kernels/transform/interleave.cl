// Interleaved rows, which let a narrow band move whole cache lines.
//
// Memory serves a line of 128 bytes much sooner than two halves. A band of four columns has only
// half a line of a row, and a tile has no room for a wider one. But the row pass wants the rows of
// frequency q and -q together, so those two can share their lines:
//
//     plain         row  q    | band 0 | band 1 | band 2 | band 3 | ...
//                   row -q    | band 0 | band 1 | band 2 | band 3 | ...
//
//     interleaved             |  q, 0    -q, 0  |  q, 1    -q, 1  |  q, 2    -q, 2  | ...
//
// Both halves must then come from neighbouring threads, in the same instruction. The columns' first
// stage splits the transform into a branch for each k1, and q and -q lie in the branches k1 and
// -k1. Conjugating a sequence conjugates its transform and negates each frequency. So the conjugate
// of branch -k1, with the twiddles of k1, gives the conjugate of row -q just where branch k1 gives
// row q. The row pass wants one of the two conjugated anyway.
//
// The branches therefore lie in the tile in pairs, and a squad takes whole pairs:
//
//     branch   0     1     2     3     ...   first - 2      first - 1
//     k1       1    -1*    2    -2*          first / 2      0              * conjugated
//
// The last two are their own mirrors, and only the column pass gains where they share lines. With
// an odd radix, k1 = 0 is left over, and its neighbouring blocks share theirs.
//
// Modulo 2^p + 1 the frequencies are k1 + 1/2. The pairs are then 0 and -1*, 1 and -2* and so on,
// and an odd radix leaves the middle one over.

#define SIDES (INTERLEAVED ? 2 : 1) // the rows that share a line

INLINE bool interleaves(axis_shape s) { return INTERLEAVED && is_outermost(s); }

// The k1 whose twiddles a branch takes.
INLINE uint branch_frequency(axis_shape s, uint branch) {
    if (NEGACYCLIC) return branch / 2;
    return branch + 1 < s.first ? branch / 2 + 1 : 0;
}

// Where a table in the order of k1 has the twiddles of a set or a block, of which every branch has
// `each`.
INLINE uint twiddled_as(axis_shape s, uint index, uint each) {
    return interleaves(s) ? branch_frequency(s, index / each) * each + index % each : index;
}

// From the outputs of the columns' first stage to the branches, or back.
INLINE void pair_branches(axis_shape s, number *x, direction way) {
    number before[MAX_RADIX];
    EACH(i, s.first) before[i] = x[i];
    EACH(branch, s.first) {
        const bool is_mirror = branch % 2 && (NEGACYCLIC || branch + 1 < s.first);
        const uint k1 = is_mirror ? s.first - NEGACYCLIC - branch_frequency(s, branch)
                                  : branch_frequency(s, branch);
        if (way == FORWARD) {
            x[branch] = is_mirror ? conjugate_if(before[k1], 1) : before[k1];
        } else {
            x[k1] = is_mirror ? conjugate_tight_if(before[branch], 1) : before[branch];
        }
    }
}

// Whether the block is of the branch that an odd radix leaves without a partner.
INLINE bool is_left_over(axis_shape s, uint block) {
    return s.first % 2 && block >= (s.first - 1) * inner_blocks(s);
}

// The last stage takes a block from each branch of a pair by turns, and the matrix has their
// outputs in that order. This is the block that comes `nth`.
INLINE uint nth_block(axis_shape s, uint nth) {
    if (!interleaves(s) || is_left_over(s, nth)) return nth;
    const uint inner = inner_blocks(s);
    return (nth / (2 * inner) * 2 + nth % 2) * inner + nth / 2 % inner;
}

// Whether the matrix holds the conjugate of the row with this frequency.
INLINE bool lies_conjugated(uint frequency) {
    return INTERLEAVED && 2 * (frequency % COLUMN_FIRST) + NEGACYCLIC > COLUMN_FIRST;
}

// Where that row comes in the order of the matrix. Rows 2 n and 2 n + 1 share their lines.
INLINE uint interleaved_row(uint frequency) {
    const uint inner = COLUMN_SECOND * COLUMN_THIRD, is_mirror = lies_conjugated(frequency);
    const uint like = is_mirror ? HEIGHT - NEGACYCLIC - frequency : frequency; // same twiddles
    const uint k1 = like % COLUMN_FIRST, later = like / COLUMN_FIRST;
    const uint block = later % inner, output = later / inner; // of the last stage
    const uint branch = NEGACYCLIC ? 2 * k1 + is_mirror
                        : k1       ? 2 * (k1 - 1) + is_mirror
                                   : COLUMN_FIRST - 1;
    const bool is_alone = COLUMN_FIRST % 2 && k1 == (NEGACYCLIC ? COLUMN_FIRST / 2 : 0);
    const uint together = is_alone ? 1 : 2; // branches, whose blocks alternate
    const uint nth = branch / 2 * 2 * inner + block * together + branch % 2;
    return output * COLUMN_FIRST * inner + nth;
}

// Where that row's element in a column lies. The columns of a band stay side by side.
INLINE uint interleaved_element(uint frequency, uint column) {
    const uint row = interleaved_row(frequency);
    return row / 2 * 2 * ROW_LENGTH + (column / COLUMN_WIDTH + row % 2) * COLUMN_WIDTH + column;
}
