// The stages of a pass, which exchange data through a group's tile.
//
// A position is written with one digit for each stage, the first stage's being the highest. Each
// stage changes its digit into a digit of the frequency, in place, where the first stage's is the
// lowest. If the frequency so far is k modulo K, from earlier passes and stages alike, a stage of
// radix R multiplies input i by exp(-2 pi I * k i / (K R)) and takes a DFT of length R.

typedef struct {
    buffer from, to;
    global const number *restrict tables;
    local number *tile;
} workplace;

// The product of the radices before a stage.
INLINE int frequencies_before(pass p, int stage) {
    int product = 1;
    EACH(s, MAX_STAGES) product *= s < stage ? p.radices[s] : 1;
    return product;
}

INLINE int bits_of(int radix) { return 1 + (radix > 2) + (radix > 4) + (radix > 8); }

// For each stage, and each i that is a power of 2, the tables have a factor for every frequency
// of the earlier passes, and then one for every frequency of the earlier stages.
INLINE void apply_twiddles(pass p, int stage, global const number *tables, int pass_frequency,
                           int stage_frequency, number *x) {
    const int earlier = frequencies_before(p, stage);
    if (p.before * earlier == 1) return;
    global const number *factors = tables + p.twiddles;
    EACH(s, MAX_STAGES)
        factors += s < stage ? bits_of(p.radices[s]) * (p.before + frequencies_before(p, s)) : 0;

    number w[MAX_RADIX];
    EACH(i, p.radices[stage]) {
        const uint lowest_bit = i & -i;
        if (i != lowest_bit) {
            w[i] = multiply(w[i - lowest_bit], w[lowest_bit]);
        } else if (i > 0) {
            const number of_passes = factors[pass_frequency];
            const number of_stages = factors[p.before + stage_frequency];
            w[i] = p.before == 1  ? of_stages
                   : earlier == 1 ? of_passes
                                  : multiply(of_passes, of_stages);
            factors += p.before + earlier;
        }
        if (i > 0) x[i] = multiply(x[i], w[i]);
    }
}

// Where a butterfly's first input is: `frequency` gives the earlier digits, `rest` the later.
INLINE int tile_place(pass p, int stage, uint lane, uint frequency, uint rest) {
    int place = lane * p.lane_pitch + rest;
    EACH(s, MAX_STAGES) {
        if (s < stage) place += frequency / frequencies_before(p, s) % p.radices[s] * p.pitches[s];
    }
    return place;
}

// Neighbouring threads take what is adjacent in global memory: sequences, or points of one.
INLINE bool goes_across_lanes(pass p, int stage) {
    return p.after * p.inner_count * (stage == 0 ? 1 : p.before) > 1;
}

INLINE void butterfly(pass p, int stage, workplace w, uint lane, uint item) {
    const int radix = p.radices[stage], earlier = frequencies_before(p, stage);
    const int frequency = item % earlier, rest = item / earlier;
    local number *sites = w.tile + tile_place(p, stage, lane, frequency, rest);

    const uint id = (uint)get_group_id(0) * p.lanes + lane, width = p.after * p.inner_count;
    const uint id_count = p.outer_count * p.before * width;
    if (id_count % p.lanes != 0 && id >= id_count) return;
    const int k = id / width % p.before, l = id % width / p.inner_count;
    const sequence s = {id / width / p.before, id % p.inner_count};

    number x[MAX_RADIX];
    EACH(i, radix) {
        const int n = (k * p.length + (int)i * (p.length / radix) + rest) * p.after + l;
        x[i] = stage == 0 ? load_point(p, w.from, w.tables, s, n) : sites[i * p.pitches[stage]];
    }
    apply_twiddles(p, stage, w.tables, k, frequency, x);
    dft(radix, x);
    EACH(j, radix) {
        const int n = (((int)j * earlier + frequency) * p.before + k) * p.after + l;
        if (stage == p.stages - 1) {
            store_point(p, w.to, w.tables, s, n, x[j]);
        } else {
            sites[j * p.pitches[stage]] = x[j];
        }
    }
}

INLINE void run_stage(pass p, int stage, workplace w) {
    const uint items = p.length / p.radices[stage], thread = get_local_id(0);
    ASSUME(thread < p.threads);
    if (stage > 0) sync_group();
    EACH_ITEM(index, items * p.lanes, thread, p.threads) {
        const bool across = goes_across_lanes(p, stage);
        butterfly(p, stage, w, across ? index % p.lanes : index / items,
                  across ? index / p.lanes : index % items);
    }
}
