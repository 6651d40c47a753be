#include "fft/library/shapes.h"

#include "base/memory.h"
#include "fft/butterflies.h"
#include "opencl/device.h"

#include <limits.h>

enum { BANK_BYTES = 128, MOST_PADDING = 32 };
enum { SECTOR_BYTES = 32, LINE_BYTES = 128 }; /* the least and the most that memory moves at once */
enum { ROW_TILE_BYTES = 8 << 10, SMALL_TILE_BYTES = 32 << 10, LARGE_TILE_BYTES = 128 << 10 };

/* A thread holds a butterfly's numbers in registers, so wider ones allow a group fewer threads. */
enum { THREADS_TIMES_NUMBER_BYTES = 8192 };

/* Sums cost as many operations for each point as they have terms. Bluestein's method, whose cost
 * hardly grows, is about level with them at the prime 127 on an H100. The DCT's limit is an
 * estimate. */
enum { MAX_SUMMED_PRIME = 127, MAX_SUMMED_DCT = 192 };
enum { MOST_SUMMING_THREADS = 256 }; /* each needs many registers */

static int largest_prime_factor(int n) {
    for (int factor = 2; factor * factor <= n;) {
        if (n % factor == 0) {
            n /= factor;
        } else {
            factor++;
        }
    }
    return n;
}

bool is_fast_length(int length) { return largest_prime_factor(length) <= MAX_RADIX; }

int fast_length_at_least(int length) {
    static const int ODD_FACTORS[] = {1, 3, 5, 7, 9, 15};
    int best = INT_MAX;
    for (size_t i = 0; i < COUNT_OF(ODD_FACTORS); i++) {
        int candidate = ODD_FACTORS[i];
        while (candidate < length) candidate *= 2;
        best = SMALLER(best, candidate);
    }
    return best;
}

typedef bool factor_test(int factor);

/* Writes n as `count` factors of at most `most`, from the largest down and as even as can be. */
static bool factor_evenly(int n, int count, int most, factor_test *allowed, int *factors) {
    for (int factor = 1; factor <= SMALLER(most, n); factor++) {
        if (n % factor != 0 || (count == 1 && factor != n)) continue;
        long long power = 1;
        for (int i = 0; i < count && power < n; i++) power *= factor;
        *factors = factor;
        if (power >= n && (!allowed || allowed(factor)) &&
            (count == 1 || factor_evenly(n / factor, count - 1, factor, allowed, factors + 1)))
            return true;
    }
    return false;
}

/* One prime that has no butterfly can be summed, as the last stage. Returns 0 for no stages. */
static int split_into_stages(int length, int least_stages, int radices[MAX_STAGES]) {
    const int summed = is_fast_length(length) ? 0 : 1;
    const int rest = summed ? length / largest_prime_factor(length) : length;
    for (int stages = least_stages; stages <= MAX_STAGES; stages++) {
        if (stages == summed ? rest == 1
                             : factor_evenly(rest, stages - summed, MAX_RADIX, NULL, radices)) {
            if (summed) radices[stages - 1] = length / rest;
            return stages;
        }
    }
    return 0;
}

static bool has_stages(int length) {
    return split_into_stages(length, 1, (int[MAX_STAGES]){0}) > 0;
}

static int longest_pass(int pass_count, int inner_count, tile_limits limits) {
    const int least_lanes =
        pass_count == 1 && inner_count == 1 ? 1 : SECTOR_BYTES / limits.number_bytes;
    return limits.local_bytes / limits.number_bytes / least_lanes - MOST_PADDING;
}

int split_into_passes(int length, int inner_count, tile_limits limits, int lengths[MAX_PASSES]) {
    if (largest_prime_factor(length) > MAX_SUMMED_PRIME) return 0;
    for (int count = 1; count <= MAX_PASSES; count++) {
        if (factor_evenly(length, count, longest_pass(count, inner_count, limits), has_stages,
                          lengths))
            return count;
    }
    return 0;
}

bool suits_summed_dct(int points, int inner_count, tile_limits limits) {
    return points % 2 == 0 && !is_fast_length(points - 1) &&
           points <= SMALLER(MAX_SUMMED_DCT, longest_pass(1, inner_count, limits));
}

bool is_summed(const pass *p, int stage) { return p->sums != NO_SUMS && stage == p->stages - 1; }

int pass_terms(const pass *p) { return DIVIDE_UP(p->radices[p->stages - 1], 2); }

int pass_blocks(const pass *p) { return DIVIDE_UP(pass_terms(p), SUM_BLOCK); }

static bool is_contiguous(const pass *p) { return p->before * p->after * p->inner_count == 1; }

/* Local memory serves BANK_BYTES at once, if no two of the numbers share a bank. After the first
 * stage, neighbouring threads differ in the first digit or in the lane, so these two are padded. */
static void lay_out_tile(pass *p, tile_limits limits) {
    int pitch = 1;
    for (int s = p->stages - 1; s >= 0; pitch *= p->radices[s--]) p->pitches[s] = pitch;
    p->pitches[0] |= 1;

    const int banks = BANK_BYTES / limits.number_bytes;
    const int skew =
        is_contiguous(p) ? SMALLER(p->length / p->radices[0], banks) : DIVIDE_UP(banks, p->lanes);
    p->lane_pitch = p->radices[0] * p->pitches[0];
    while (p->lane_pitch % banks != skew % banks) p->lane_pitch++;
}

/* Lanes side by side should fill whole lines, unless the tile would then be very large. */
static int lanes_wanted(const pass *p, tile_limits limits) {
    const int lane_bytes = p->length * limits.number_bytes;
    int lanes = is_contiguous(p) ? 1 : LINE_BYTES / limits.number_bytes;
    while (lanes * lane_bytes > LARGE_TILE_BYTES && lanes * limits.number_bytes > SECTOR_BYTES)
        lanes /= 2;
    const int least_bytes = is_contiguous(p) && !p->sums ? ROW_TILE_BYTES : SMALL_TILE_BYTES;
    while (lanes * lane_bytes < least_bytes) lanes *= 2;
    return lanes;
}

/* In a row of two stages, the second radix is the number of points that are loaded side by side,
 * and the first is the number that are stored so. Memory is fastest if the loads fill a line. */
static void favour_loads(int *radices, tile_limits limits) {
    while (radices[1] * limits.number_bytes < LINE_BYTES && 2 * radices[1] <= MAX_RADIX &&
           radices[0] % 2 == 0 && radices[0] / 2 * limits.number_bytes >= SECTOR_BYTES) {
        radices[0] /= 2;
        radices[1] *= 2;
    }
}

static void choose_stages(pass *p, tile_limits limits) {
    if (p->sums == SUMS_OF_DCT) {
        p->stages = 1;
        p->radices[0] = p->length;
        return;
    }
    /* A thread that took a whole row alone would be out of step with its neighbours' accesses. */
    const bool shares_rows = is_contiguous(p) && p->length == MAX_RADIX;
    p->stages = split_into_stages(p->length, shares_rows ? 2 : 1, p->radices);
    if (!is_fast_length(p->length)) p->sums = SUMS_OF_DFT;
    if (is_contiguous(p) && p->stages == 2 && !p->sums) favour_loads(p->radices, limits);
}

void shape_pass(pass *p, tile_limits limits) {
    choose_stages(p, limits);
    for (p->lanes = lanes_wanted(p, limits);; p->lanes /= 2) {
        lay_out_tile(p, limits);
        if (p->lanes == 1 || pass_tile_size(p) * limits.number_bytes <= limits.local_bytes) break;
    }
    p->lanes_each = p->sums ? SMALLER(p->lanes, MOST_LANES_EACH) : 1;
    const int items = p->sums ? p->length / p->radices[p->stages - 1] * pass_blocks(p)
                              : p->length / p->radices[0];
    const int tasks = p->lanes / p->lanes_each * items;
    const int most_threads =
        SMALLER(limits.max_threads,
                p->sums ? MOST_SUMMING_THREADS : THREADS_TIMES_NUMBER_BYTES / limits.number_bytes);
    const int threads = DIVIDE_UP(tasks, DIVIDE_UP(tasks, most_threads));
    p->threads = SMALLER(DIVIDE_UP(threads, WARP_THREADS) * WARP_THREADS, most_threads);
}

int pass_tile_size(const pass *p) {
    return p->stages > 1 || p->sums ? p->lanes * p->lane_pitch : 1;
}

int pass_groups(const pass *p) {
    return DIVIDE_UP(p->outer_count * p->before * p->after * p->inner_count, p->lanes);
}
