// Convolves a sequence s of stored spectra with symmetric taps g, each bin on its own:
//
//     output k = g[0] s[k + n] + the sum over i = 1 to n of g[i] (s[k + n + i] + s[k + n - i]).
//
// The sums are taken directly. An FFT across the spectra would do less arithmetic, but it would
// need 5 n of them in memory where this needs 3 n, and memory is what limits n.
//
// A thread makes RUN consecutive outputs of one bin. Their operands slide by one place from tap to
// tap, so three loads serve RUN products. A group takes `lanes` bins and shares their data through
// the cache.

#define RUN CONVOLUTION_RUN

INLINE number load_slot(place bin, uint slot) {
    return load_cached(place_after(bin, (long)slot * PAIR_BINS));
}

// `middle` is the slot number of s[k + n] for the first of the outputs. At tap i, the operands of
// output t are in ahead[(t + i) % RUN] and behind[(t - i) % RUN]. Taps past the last count
// as 0: with no branch between them, the loads of several taps can be under way at once.
INLINE void sum_run(number *sums, place bin, global const uint *taps, uint n,
                    global const uint *middle) {
    number ahead[MAX_RADIX], behind[MAX_RADIX];
    const twiddle centre = as_twiddle(load_slot(bin, taps[0]));
    EACH(t, RUN) {
        ahead[t] = behind[t] = load_slot(bin, middle[t]);
        sums[t] = multiply(ahead[t], centre);
    }
    _Pragma("unroll 1") for (uint done = 0; done < n; done += RUN) {
        EACH(j, RUN) {
            const uint i = min(done + j + 1, n);
            const number loaded = load_slot(bin, taps[i]);
            const twiddle tap = as_twiddle(done + j < n ? loaded : zero());
            ahead[j] = load_slot(bin, middle[RUN - 1 + i]);
            behind[RUN - 1 - j] = load_slot(bin, *(middle - i));
            EACH(t, RUN) {
                const number both =
                    sum_of(ahead[(t + j + 1) % RUN], behind[(t + RUN - 1 - j) % RUN]);
                sums[t] = add_bin_product(sums[t], both, tap);
            }
        }
    }
}

// Fetches all the operands into the cache at once; otherwise each tap in turn would wait for
// memory. Four lanes share a request.
INLINE void prefetch_operands(place bin, global const uint *slots, uint n, uint2 outputs,
                              uint lanes) {
    const uint thread = get_local_id(0), count = 3 * n + 1 + outputs.y - outputs.x;
    EACH_ITEM(entry, thread % lanes % 4 == 0 ? count : 0, thread / lanes, THREADS / lanes) {
        prefetch_elements(
            place_after(bin, (long)slots[entry <= n ? entry : entry + outputs.x] * PAIR_BINS));
    }
}

// `slots` lists the n + 1 taps, the sequence with RUN entries to spare, and from `outputs_at` on
// the outputs. This launch makes those from outputs.x to outputs.y, for the bins from bin_range.x
// to bin_range.y.
GROUP_KERNEL void convolve(global part2 *piece, uint slot_count, global const uint *slots, uint n,
                           uint outputs_at, uint2 outputs, uint2 bin_range, uint lanes) {
    const uint thread = get_local_id(0),
               index = bin_range.x + get_group_id(0) * lanes + thread % lanes;
    const uint first = outputs.x + thread / lanes * RUN;
    const bool is_needed = index < bin_range.y && first < outputs.y;
    const place bin = place_after(pair_start(piece, slot_count, index / PAIR_BINS, MAIN_SWEEP),
                                  index % PAIR_BINS);
    number sums[MAX_RADIX];
    EACH(t, RUN) sums[t] = zero();
    if (PTX_GENERATION && index < bin_range.y) prefetch_operands(bin, slots, n, outputs, lanes);
    if (is_needed) sum_run(sums, bin, slots, n, slots + n + 1 + first + n);
    barrier(CLK_GLOBAL_MEM_FENCE); // an output may take the slot of an operand
    EACH(t, RUN) {
        if (is_needed && first + t < outputs.y)
            store_element(place_after(bin, (long)slots[outputs_at + first + t] * PAIR_BINS),
                          sums[t], MAIN_SWEEP);
    }
}
