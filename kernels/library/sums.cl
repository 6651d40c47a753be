// A last stage that is summed term by term: the DFT of a prime length R that has no butterfly, or a
// whole short DCT-I of an even number R of points.
//
// Both are symmetric. Let s[i] and d[i] be the sum and the difference of input i and its mirror
// image, and let h and i run over the first half of R. With real matrices from the tables,
//
//     A[h] = sum of first[i][h] * s[i]        B[h] = sum of second[i][h] * d[i]
//
// For the DFT these are cosines and sines, and outputs h and R - h are A + I B and A - I B.
//
// For the DCT-I, A and B are outputs 2 h and M - 2 h, where M = R - 1. One matrix serves both if
// d[i] changes sign for odd i, since cos(pi i (M - 2 h) / M) = (-1)^i cos(2 pi i h / M).

INLINE int summed_radix(pass p) { return p.radices[p.stages - 1]; }

INLINE int term_count(pass p) { return DIVIDE_UP(summed_radix(p), 2); }

INLINE int block_count(pass p) { return DIVIDE_UP(term_count(p), SUM_BLOCK); }

INLINE int mirror_image(pass p, int i) {
    return p.sums == SUMS_OF_DCT ? summed_radix(p) - 1 - i : i == 0 ? 0 : summed_radix(p) - i;
}

// This stage has twiddles for every input. The matrices follow them.
INLINE global const number *tables_of_input(pass p, workplace w, int i) {
    return tables_of_stage(p, p.stages - 1, w.tables) + i * twiddles_per_input(p, p.stages - 1);
}

INLINE number twiddled_input(pass p, workplace w, share at, local number *sites, int frequency,
                             int i) {
    const int stage = p.stages - 1;
    const number x = stage == 0 ? load_input(p, w, at, i) : sites[i];
    if (!needs_twiddles(p, stage)) return x;
    return multiply(x, twiddle(p, stage, tables_of_input(p, w, i), at.k, frequency));
}

// Leaves s[i] in the place of input i, and d[i] in that of its mirror image. A DFT's input 0 is
// its own image. Its place holds the sum, which the sines then multiply by 0.
INLINE void fold_inputs(pass p, workplace w, uint lane, uint item) {
    const int stage = p.stages - 1, earlier = frequencies_before(p, stage);
    const int frequency = item % earlier, i = item / earlier;
    local number *sites = w.tile + tile_place(p, stage, lane, frequency, 0);
    const share at = share_of(p, lane);
    if (at.is_spare) return;

    const number x = twiddled_input(p, w, at, sites, frequency, i);
    const number y = twiddled_input(p, w, at, sites, frequency, mirror_image(p, i));
    sites[mirror_image(p, i)] = p.sums == SUMS_OF_DCT && i % 2 ? y - x : x - y;
    sites[i] = x + y;
}

INLINE void store_sums(pass p, workplace w, share at, int frequency, int h, number a, number b) {
    const int earlier = frequencies_before(p, p.stages - 1), radix = summed_radix(p);
    const bool is_dct = p.sums == SUMS_OF_DCT;
    const int first = is_dct ? 2 * h : h, second = is_dct ? radix - 1 - 2 * h : radix - h;
    if (at.is_spare || h >= term_count(p)) return;
    store_output(p, w, at, first * earlier + frequency, is_dct ? a : a + times_i(b));
    if (second < radix)
        store_output(p, w, at, second * earlier + frequency, is_dct ? b : a - times_i(b));
}

// Block `block` has h = block + j * block_count. The tables keep its entries for one i together.
// This returns those of the first and the second matrix.
INLINE part2 matrix_entries(pass p, workplace w, int i, int block, int j) {
    global const number *matrices = tables_of_input(p, w, summed_radix(p));
    const int start = (i * block_count(p) + block) * SUM_BLOCK;
    if (p.sums == SUMS_OF_DFT) return matrices[start + j];
    const part2 two = matrices[start / 2 + j / 2];
    return j % 2 ? two.yy : two.xx;
}

#define EACH_LANE(lane)                                                                            \
    _Pragma("unroll") for (int lane = 0; lane < MOST_LANES_EACH; lane++) if (lane < p.lanes_each)
#define EACH_SUM(j) _Pragma("unroll") for (int j = 0; j < SUM_BLOCK; j++)

// A thread takes several h in several lanes, so that each number that it reads serves many sums.
INLINE void sum_block(pass p, workplace w, uint first_lane, uint item) {
    const int stage = p.stages - 1, earlier = frequencies_before(p, stage);
    const int frequency = item % earlier, block = item / earlier;
    const int lane_step = p.lanes / p.lanes_each;
    local const number *sites = w.tile + tile_place(p, stage, first_lane, frequency, 0);

    number a[MOST_LANES_EACH][SUM_BLOCK] = {0}, b[MOST_LANES_EACH][SUM_BLOCK] = {0};
#pragma unroll 4
    for (int i = 0; i < term_count(p); i++) {
        EACH_LANE(lane) {
            local const number *folded = sites + lane * lane_step * p.lane_pitch;
            const number s = folded[i], d = folded[mirror_image(p, i)];
            EACH_SUM(j) {
                const part2 entries = matrix_entries(p, w, i, block, j);
                a[lane][j] = fma(entries.xx, s, a[lane][j]);
                b[lane][j] = fma(entries.yy, d, b[lane][j]);
            }
        }
    }
    EACH_LANE(lane) {
        const share at = share_of(p, first_lane + lane * lane_step);
        EACH_SUM(j) {
            store_sums(p, w, at, frequency, block + j * block_count(p), a[lane][j], b[lane][j]);
        }
    }
}

INLINE void run_summed_stage(pass p, int stage, workplace w) {
    const uint earlier = frequencies_before(p, stage), folds = earlier * term_count(p);
    if (stage > 0) sync_group();
#pragma unroll 8
    for (uint first = 0; first < folds * p.lanes; first += p.threads) {
        const uint index = first + this_thread(p);
        const task t = task_of(p, stage, index, p.lanes, folds);
        if (index < folds * p.lanes) fold_inputs(p, w, t.lane, t.item);
    }
    sync_group();

    // Neighbouring threads should now take adjacent outputs, not inputs: hence `stage + 1`.
    const uint lanes = p.lanes / p.lanes_each, items = earlier * block_count(p);
    EACH_ITEM(index, items * lanes, this_thread(p), p.threads) {
        const task t = task_of(p, stage + 1, index, lanes, items);
        sum_block(p, w, t.lane, t.item);
    }
}
