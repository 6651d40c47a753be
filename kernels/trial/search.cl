// One window for each group: the sieve, and then a power for every candidate that it leaves. Groups
// that share a unit are in different phases, so one's sieve runs beside the others' arithmetic.

kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void
search_windows(ulong start_low, uint start_high, ulong twice_p, ulong span, uint lines,
               global const uint *classes, uint first_class, global const row_prime *table,
               uint crew_primes, uint prime_count, chain way, uint challenge,
               global stretch_report *report) {
    local uint struck[WINDOW_WORDS], before[THREADS + 1], sum, hits;
    const uint thread = get_local_id(0), row = get_group_id(1);
    const uint number = row * get_num_groups(0) + get_group_id(0);
    const uint offset = (classes[get_group_id(0)] + CLASS_PERIOD - first_class) % CLASS_PERIOD;
    const candidate start = {start_low, start_high};
    const window w = open_window(start, twice_p, span, lines, row, offset);
    if (thread == 0) sum = hits = 0;
    sieve_window(struck, w, table + row * prime_count, crew_primes, prime_count);

    share own = take_share(struck, w, before);
    uint own_sum = 0, index = NO_WITNESS, digest = 0;
    for (uint i = 0; i < own.count; i++) {
        index = next_index(struck, &own);
        digest = power_digest(candidate_at(w, index), way);
        own_sum += digest;
        if (digest != 1) continue;
        const trial_hit hit = {number, index};
        atomic_inc(&hits);
        report->hits[atomic_inc(&report->hit_count) % MOST_HITS] = hit;
    }
    atomic_add(&sum, own_sum);
    sync_group();
    const window_report found = {
        challenge + w.length + (uint)w.first.low, before[THREADS], sum, hits, index, digest};
    if (thread == challenge % THREADS) ((global window_report *)(report + 1))[number] = found;
}
