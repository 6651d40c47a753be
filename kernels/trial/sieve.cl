// The sieve of one window in local memory, and the sharing out of what it leaves.
//
// A prime q divides every qth candidate of a window. A set bit is a candidate that is struck out.

// For one prime and one row. In the window at some offset, the first multiple of q has the index
// start + offset * slope, modulo q. `scaled_slope` is slope * 2^32 / q.
typedef struct __attribute__((aligned(16))) {
    uint q, start, slope, scaled_slope;
} row_prime;

// So many threads strike out a small prime's multiples together.
#define CREW 32

INLINE uint remainder_of(candidate f, uint q) {
    const ulong top = upsample(f.high % q, (uint)(f.low >> 32)) % q;
    return (top << 32 | (uint)f.low) % q;
}

// `primes` has each q, and -1 / step modulo q. Candidate i of a window whose first is f is then a
// multiple of q if i is f times that. This also readies the report.
kernel void prepare_sieve(global const uint2 *primes, uint prime_count, ulong start_low,
                          uint start_high, ulong twice_p, uint lines, uint rows,
                          global row_prime *table, global stretch_report *report) {
    const uint i = get_global_id(0);
    if (i == 0) report->hit_count = 0;
    if (i >= prime_count) return;
    const candidate start = {start_low, start_high};
    const uint q = primes[i].x, slope = twice_p % q * primes[i].y % q;
    row_prime entry = {q, (ulong)remainder_of(start, q) * primes[i].y % q, slope,
                       ((ulong)slope << 32) / q};
    const uint back = lines % q;
    for (uint row = 0; row < rows; row++) {
        table[row * prime_count + i] = entry;
        entry.start += entry.start < back ? q - back : -back;
    }
}

// Shoup's product is less than 2 q before the start is added.
INLINE uint first_multiple(row_prime prime, uint offset) {
    uint index = prime.start + offset * prime.slope - mul_hi(offset, prime.scaled_slope) * prime.q;
    index = min(index, index - prime.q);
    return min(index, index - prime.q);
}

// How many of the primes, from the least on, have enough multiples in a window for a crew; how many
// may have several; and how many there are.
typedef struct {
    uint for_crews, with_several, all;
} prime_counts;

INLINE void strike(local uint *struck, uint index) {
    atomic_or(struck + index / 32, 1u << index % 32);
}

// Each thread of a crew keeps to one bit, in every qth word.
INLINE void sieve_window(local uint *struck, window w, global const row_prime *primes,
                         prime_counts counts) {
    const uint thread = get_local_id(0), words = DIVIDE_UP(w.length, 32);
    EACH_ITEM(word, words, thread, THREADS)
        struck[word] = word == w.length / 32 ? ~0u << w.length % 32 : 0;
    sync_group();
    EACH_ITEM(i, counts.for_crews, thread / CREW, THREADS / CREW) {
        const row_prime prime = primes[i];
        const uint index = first_multiple(prime, w.offset) + thread % CREW * prime.q;
        EACH_ITEM(word, words, index / 32, prime.q) atomic_or(struck + word, 1u << index % 32);
    }
    EACH_ITEM(i, counts.with_several, counts.for_crews + thread, THREADS) {
        const row_prime prime = primes[i];
        EACH_ITEM(index, w.length, first_multiple(prime, w.offset), prime.q) strike(struck, index);
    }
    _Pragma("unroll 4") for (uint i = counts.with_several + thread; i < counts.all; i += THREADS) {
        const uint index = first_multiple(primes[i], w.offset);
        if (index < w.length) strike(struck, index);
    }
    sync_group();
}

// One thread's share of the candidates that are left, which lie in a run.
typedef struct {
    uint count;
    uint word, left; // where it is, and that word's candidates that it has yet to take
} share;

// Equal parts of the window would differ by a tenth in their counts, and the threads that run in
// step would all wait for the longest. So each takes an equal part of the count, and finds where
// that begins from the counts `before` each part of the window.
INLINE share take_share(local const uint *struck, window w, local uint *before) {
    const uint thread = get_local_id(0), words = DIVIDE_UP(w.length, 32);
    const uint part_words = DIVIDE_UP(words, THREADS) | 1; // odd, against bank conflicts
    uint count = 0;
    EACH_ITEM(word, min((thread + 1) * part_words, words), thread * part_words, 1)
        count += popcount(~struck[word]);
    before[thread + 1] = count;
    sync_group();
    if (thread == 0) {
        uint total = before[0] = 0;
        for (uint part = 1; part <= THREADS; part++) before[part] = total += before[part];
    }
    sync_group();
    const uint total = before[THREADS], first = total * thread / THREADS;
    share own = {total * (thread + 1) / THREADS - first, 0, 0};
    if (own.count == 0) return own;
    uint part = 0;
    for (uint leap = THREADS / 2; leap > 0; leap /= 2)
        part += before[part + leap] <= first ? leap : 0;
    uint others = first - before[part];
    own.word = part * part_words;
    for (; popcount(own.left = ~struck[own.word]) <= others; own.word++)
        others -= popcount(own.left);
    for (; others > 0; others--) own.left &= own.left - 1;
    return own;
}

INLINE uint next_index(local const uint *struck, share *own) {
    while (own->left == 0) own->left = ~struck[++own->word];
    const uint lowest = own->left & -own->left;
    own->left ^= lowest;
    return 32 * own->word + 31 - clz(lowest);
}
