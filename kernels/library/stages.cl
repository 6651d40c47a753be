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

// The twiddles for one input i are a factor for every frequency of the earlier passes, and then
// one for every frequency of the earlier stages.
INLINE int twiddles_per_input(pass p, int stage) { return p.before + frequencies_before(p, stage); }

INLINE number twiddle(pass p, int stage, global const number *factors, int pass_frequency,
                      int stage_frequency) {
    const number of_passes = factors[pass_frequency];
    const number of_stages = factors[p.before + stage_frequency];
    if (p.before == 1) return of_stages;
    return frequencies_before(p, stage) == 1 ? of_passes : multiply(of_passes, of_stages);
}

// A stage of butterflies has twiddles in the tables only where i is a power of 2.
INLINE global const number *tables_of_stage(pass p, int stage, global const number *tables) {
    tables += p.twiddles;
    EACH(s, MAX_STAGES) tables += s < stage ? bits_of(p.radices[s]) * twiddles_per_input(p, s) : 0;
    return tables;
}

INLINE bool needs_twiddles(pass p, int stage) {
    return p.before * frequencies_before(p, stage) > 1;
}

INLINE void apply_twiddles(pass p, int stage, global const number *tables, int pass_frequency,
                           int stage_frequency, number *x) {
    if (!needs_twiddles(p, stage)) return;
    global const number *factors = tables_of_stage(p, stage, tables);
    number w[MAX_RADIX];
    EACH(i, p.radices[stage]) {
        const uint lowest_bit = i & -i;
        if (i != lowest_bit) {
            w[i] = multiply(w[i - lowest_bit], w[lowest_bit]);
        } else if (i > 0) {
            w[i] = twiddle(p, stage, factors, pass_frequency, stage_frequency);
            factors += twiddles_per_input(p, stage);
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

// Which part of which sequence a lane takes, with k and l as in pass.h. The last group may have
// lanes to spare.
typedef struct {
    bool is_spare;
    sequence s;
    int k, l;
} share;

INLINE share share_of(pass p, uint lane) {
    const uint id = (uint)get_group_id(0) * p.lanes + lane, width = p.after * p.inner_count;
    const uint id_count = p.outer_count * p.before * width;
    return (share){id_count % p.lanes != 0 && id >= id_count,
                   {id / width / p.before, id % p.inner_count},
                   id / width % p.before,
                   id % width / p.inner_count};
}

INLINE number load_input(pass p, workplace w, share at, int i) {
    return load_point(p, w.from, w.tables, at.s, (at.k * p.length + i) * p.after + at.l);
}

INLINE void store_output(pass p, workplace w, share at, int j, number x) {
    store_point(p, w.to, w.tables, at.s, (j * p.before + at.k) * p.after + at.l, x);
}

INLINE void butterfly(pass p, int stage, workplace w, uint lane, uint item) {
    const int radix = p.radices[stage], earlier = frequencies_before(p, stage);
    const int frequency = item % earlier, rest = item / earlier;
    local number *sites = w.tile + tile_place(p, stage, lane, frequency, rest);
    const share at = share_of(p, lane);
    if (at.is_spare) return;

    number x[MAX_RADIX];
    EACH(i, radix) {
        x[i] = stage == 0 ? load_input(p, w, at, (int)i * (p.length / radix) + rest)
                          : sites[i * p.pitches[stage]];
    }
    apply_twiddles(p, stage, w.tables, at.k, frequency, x);
    dft(radix, x);
    EACH(j, radix) {
        if (stage == p.stages - 1) {
            store_output(p, w, at, (int)j * earlier + frequency, x[j]);
        } else {
            sites[j * p.pitches[stage]] = x[j];
        }
    }
}

// A stage's work is so many items for each of so many lanes. This finds the two from one index.
typedef struct {
    uint lane, item;
} task;

INLINE task task_of(pass p, int stage, uint index, uint lanes, uint items) {
    return goes_across_lanes(p, stage) ? (task){index % lanes, index / lanes}
                                       : (task){index / items, index % items};
}

INLINE uint this_thread(pass p) {
    const uint thread = get_local_id(0);
    ASSUME(thread < p.threads);
    return thread;
}

INLINE void run_stage(pass p, int stage, workplace w) {
    const uint items = p.length / p.radices[stage];
    if (stage > 0) sync_group();
    EACH_ITEM(index, items * p.lanes, this_thread(p), p.threads) {
        const task t = task_of(p, stage, index, p.lanes, items);
        butterfly(p, stage, w, t.lane, t.item);
    }
}
