// The exact check's two sums, modulo a small prime q. docs/transform.md derives the check.
//
// With r a root of 2 modulo q, a word whose weight is 2^(phase / WORDS) has the factor r^phase. One
// sum is of each digit times its factor, and the other of each carry times that of the word which
// it enters. The host knows what the one must be, given the other.
//
// A factor is built as a weight is (band.cl), from three that are halved wherever the weights are.
// Only the step's differs among a thread's elements, so the other two are applied to whole sums.
// Each that may be halved comes doubled, and the host makes up for that in the rows' factors.

// Over one thread's elements of a band. In each pair, x is for their first words and y for their
// second.
typedef struct {
    part2 digits, carries;
} thread_sums;

#define NO_SUMS ((thread_sums){0, 0})

// The carry that has entered an element, and the one that has passed on within it.
INLINE void sum_carries(thread_sums *sums, part carry, part inner, element_scale scale) {
    sums->carries.x = add_carry_term(sums->carries.x, carry, scale.factors.x);
    sums->carries.y = add_carry_term(sums->carries.y, inner, scale.factors.y);
}

INLINE void sum_digits(thread_sums *sums, number digits, element_scale scale) {
    sums->digits.x = add_digit_term(sums->digits.x, digits_as_parts(digits).x, scale.factors.x);
    sums->digits.y = add_digit_term(sums->digits.y, digits_as_parts(digits).y, scale.factors.y);
}

// A sum below 2^59 is reduced to below 2^28 + q / 2, and the factors are within q, so the result is
// too.
INLINE int apply_factors(part2 sum, int2 factors) {
    const int result = reduce_sum((long)reduce_sum(sum_to_integer(sum.x)) * factors.x +
                                  (long)reduce_sum(sum_to_integer(sum.y)) * factors.y);
    EXPECT(abs(result) < SUM_PRIME);
    return result;
}

// A barrier must come between this and the first add_to_band.
INLINE sum_job start_sums(const part *steps, global const int *factors, local int *of_band,
                          global device_sums *log) {
    if (CHECKS_SUMS && get_local_id(0) == 0) of_band[0] = of_band[1] = 0;
    const sum_job job = {steps, factors, of_band, log};
    return job;
}

// Adds a term that is within q to a total in any kind of memory. A wide total has no sign. Whoever
// sees it wrap round puts back the 2^32, modulo q.
#if WIDE_SUMS
#define ADD_TO_TOTAL(total, term)                                                                  \
    for (uint more = (term) + SUM_PRIME; more;)                                                    \
    more = (uint)atomic_add(total, more) + more < more ? (1UL << 32) % SUM_PRIME : 0
#define TOTAL_TO_TERM(total) ((uint)(total) % SUM_PRIME)
#else
#define ADD_TO_TOTAL(total, term) atomic_add(total, term)
#define TOTAL_TO_TERM(total) ((total) % CHECK_PRIME + CHECK_PRIME)
#endif

// A group has at most 1024 threads, so with the usual prime a band's sums stay within 2^30.
INLINE void add_to_band(band b, thread_sums sums, element_weights own) {
    if (!CHECKS_SUMS) return;
    const int2 positions = ((global const int2 *)b.job.sums.factors)[own_column(b)];
    const int2 words = (2 * positions) >> convert_int2(own.halvings);
    const int row = b.job.sums.factors[2 * SPAN + own_row(b, 0)];
    const int2 factors = (int2)(reduce_sum((long)words.x * row), reduce_sum((long)words.y * row));
    ADD_TO_TOTAL(b.job.sums.of_band, apply_factors(sums.digits, factors));
    ADD_TO_TOTAL(b.job.sums.of_band + 1, apply_factors(sums.carries, factors));
}

#define SUMS_PER_ENTRY DIVIDE_UP(BANDS, BANDS_PER_SUM)

// Moves the band's sums to the log's entry that starts at `entry`. Barriers must part this from
// add_to_band, both before and after. A corrupt count of iterations still stays within the log.
INLINE void log_band_sums(band b, uint entry) {
    if (!CHECKS_SUMS || b.fft.thread != 0) return;
    local int *of_band = b.job.sums.of_band;
    const uint size = BATCHED ? BATCH_SUM_LOG_SIZE : SUM_LOG_SIZE;
    global device_sums *to = b.job.sums.log + (entry + b.index / BANDS_PER_SUM) % size;
    ADD_TO_TOTAL(&to->digits, TOTAL_TO_TERM(of_band[0]));
    ADD_TO_TOTAL(&to->carries, TOTAL_TO_TERM(of_band[1]));
    of_band[0] = of_band[1] = 0;
}
