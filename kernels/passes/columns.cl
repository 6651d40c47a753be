// The column pass, in two halves:
//
//     spectrum_to_words   inverse FFT, unweight, round, take out the carries
//     words_to_spectrum   add the carries, sum for the exact check, weight, forward FFT
//
// Between them each band needs the carries of the one before.
// registers.cl hands those on through memory and a second launch, and forms/handoff.cl within the
// launch.

// Starts the first loads into x, so that the caller can do other work while they are under way.
INLINE void start_band(band b, number *x) { start_last_stage(b.fft, x, b.data, SPAN); }

// Takes the loads that start_band began back through all the columns' stages.
INLINE void inverse_columns(band b, number *x) {
    held_numbers held;
    number y[MAX_RADIX];
    const axis a = holding(b.fft, &held);
    CLEAR_NUMBERS(COLUMN_FIRST, y);
    finish_last_stage(a, x, b.data, SPAN);
    await_copies();
    inverse_inner_stages(a);
    const uint last_sweep = HAS_ESTIMATE_SWEEP ? ESTIMATE_SWEEP : MAIN_SWEEP;
    if (COLUMN_STAGGERS_WARPS && b.fft.sweep == last_sweep) stagger_warps(TO_CARRIES);
    if (holds_words(b)) inverse_first(a, y, a.thread);
    EACH(i, COLUMN_FIRST) x[i] = y[i];
}

// Takes the estimates back through all the stages too, while the other parts wait in x.
INLINE void add_estimate_sweep(band b, number *x) {
    number y[MAX_RADIX];
    b.fft.sweep = ESTIMATE_SWEEP;
    start_band(b, y);
    sync_group();
    inverse_columns(b, y);
    EACH(i, COLUMN_FIRST) x[i] = join_sweeps(x[i], y[i]);
}

// The first half of the pass, after start_band. It leaves words in x, and carries in the cells.
INLINE void spectrum_to_words(band b, number *x, adjustment adjust, monitor *seen) {
    inverse_columns(b, x);
    if (HAS_ESTIMATE_SWEEP) add_estimate_sweep(b, x);
    sync_threads(LANES);
    if (holds_words(b)) {
        const element_weights own = own_weights(b);
        EACH(i, COLUMN_FIRST) {
            const element_scale scale = own_scale(b, own, i);
            part carry;
            x[i] =
                release_carry(x[i], scale.first, scale.second, multiplier_of(adjust), &carry, seen);
            FAULT_SITE(IN_CARRY, &carry, 1);
            *own_cell(b, i, 1) = carry;
        }
        FAULT_SITE(IN_WORD, x, COLUMN_FIRST);
        FAULT_SITE(IN_SHIFT, &adjust, 1);
        // The "- 2" falls to one thread of one band. Its digit may come out a bit too long, which
        // is harmless.
        if (top_element(b) == adjust.word / 2 % (WORDS / 2 / COLUMN_FIRST)) {
            adjust.word = compute_uint_now(adjust.word);
            EACH(i, COLUMN_FIRST)
                if (own_element(b, i) == adjust.word / 2)
                    x[i] = subtract_from_words(x[i], amount_of(adjust));
        }
    }
    sync_threads(LANES);
}

// One sweep through all the forward stages.
INLINE void forward_columns(band b, const number *weighted, uint sweep, bool is_wanted) {
    held_numbers held;
    number x[MAX_RADIX];
    axis a = holding(b.fft, &held);
    a.sweep = sweep;
    EACH(i, COLUMN_FIRST) x[i] = weighted[i];
    if (holds_words(b)) forward_first(a, x, a.thread);
    forward_inner_stages(a);
    if (is_wanted) store_last_stage(a, b.data, SPAN);
}

// Lets a carry enter an element's words, which leaves their digits.
INLINE number words_to_digits(number words, part carry, element_scale scale, thread_sums *sums) {
    part inner;
    number digits = absorb_carry(words, carry, scale.first, &inner);
    FAULT_SITE(IN_DIGIT, &digits, 1);
    sum_carries(sums, carry, inner, scale);
    return digits;
}

// From words in x and carries in the cells to the spectrum. That is stored, and the sums are
// added to the band's, if `is_wanted`.
INLINE void words_to_spectrum(band b, number *x, bool is_wanted) {
    sync_threads(LANES);
    if (holds_words(b)) {
        thread_sums sums = NO_SUMS;
        const element_weights own = own_weights(b);
        EACH(i, COLUMN_FIRST) {
            const element_scale scale = own_scale(b, own, i);
            number digits = words_to_digits(x[i], *own_cell(b, i, 0), scale, &sums);
            sum_digits(&sums, digits, scale);
            FAULT_SITE(IN_DIGIT, &digits, 1);
            x[i] = weigh(digits, scale.first, scale.second);
        }
        // NVIDIA's compiler gains by a branch here, but PoCL 3.1 would miscompile it.
        if (is_wanted || !PTX_GENERATION) add_to_band(b, is_wanted ? sums : NO_SUMS, own);
    }
    sync_threads(LANES);
    // The estimates need few registers, and so go first, while the other parts wait.
    if (HAS_ESTIMATE_SWEEP) forward_columns(b, x, ESTIMATE_SWEEP, is_wanted);
    if (HAS_ESTIMATE_SWEEP) sync_group();
    forward_columns(b, x, MAIN_SWEEP, is_wanted);
}
