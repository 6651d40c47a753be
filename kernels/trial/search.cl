// One window for each group: the sieve, and then a power for every candidate that it leaves. Groups
// that share a unit drift into different phases, so one's sieve runs beside the others' arithmetic.

// How to reach the power: from 2^start, so many squarings, each followed by a doubling if its bit
// is set. The bits are read from the top.
typedef struct {
    uint start, squarings, bits;
} chain;

// A level that takes long has a program of its own, with its chain as constants.
#ifdef CHAIN_BITS
#define OWN_CHAIN(way) ((chain){CHAIN_START, CHAIN_SQUARINGS, CHAIN_BITS})
#define UNROLL_CHAIN _Pragma("unroll")
#else
#define OWN_CHAIN(way) (way)
#define UNROLL_CHAIN _Pragma("unroll 2")
#endif

INLINE uint power_digest(candidate n, number x, chain way) {
    const modulus f = modulus_of(n);
    UNROLL_CHAIN for (uint i = 0; i < way.squarings; i++) x = square(x, way.bits << i >> 31, f);
    return digest_of(x, f);
}

kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void
search_windows(ulong start_low, uint start_high, ulong twice_p, ulong span, uint lines,
               global const uint *classes, uint first_class, global const row_prime *table,
               prime_counts counts, chain way, uint challenge, global stretch_report *report) {
    local uint struck[WINDOW_WORDS], before[THREADS + 1], sum, hits;
    const uint thread = get_local_id(0), row = get_group_id(1);
    const uint own_window = row * get_num_groups(0) + get_group_id(0);
    const uint offset = (classes[get_group_id(0)] + CLASS_PERIOD - first_class) % CLASS_PERIOD;
    const candidate start = {start_low, start_high};
    const window w = open_window(start, twice_p, span, lines, row, offset);
    if (thread == 0) sum = hits = 0;
    sieve_window(struck, w, table + row * counts.all, counts);

    share own = take_share(struck, w, before);
    const number first_power = power_of_two(OWN_CHAIN(way).start);
    uint own_sum = 0, index = NO_WITNESS, digest = 0;
    _Pragma("unroll 1") for (; own.count > 0; own.count--) {
        index = next_index(struck, &own);
        digest = power_digest(candidate_at(w, index), first_power, OWN_CHAIN(way));
        own_sum += digest;
        if (digest != 1) continue;
        const trial_hit hit = {own_window, index};
        atomic_inc(&hits);
        report->hits[atomic_inc(&report->hit_count) % MOST_HITS] = hit;
    }
    atomic_add(&sum, own_sum);
    sync_group();
    const window_report found = {
        challenge + w.length + (uint)w.first.low, before[THREADS], sum, hits, index, digest};
    if (thread == challenge % THREADS) ((global window_report *)(report + 1))[own_window] = found;
}
