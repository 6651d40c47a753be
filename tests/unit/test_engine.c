/* Each device engine as the number theory sees it, beside the GMP engine. */
#include "support.h"

#include "engine/arithmetic/lengths.h"
#include "engine/factoring.h"
#include "engine/gmp_engine.h"
#include "engine/modulus.h"
#include "engine/oracle.h"
#include "engine/setup/setup.h"
#include "mersenne/cursor.h"
#include "mersenne/exponent.h"

#include <stdlib.h>
#include <string.h>

static const arithmetic *tested;

static engine *open_tested(uint32_t p, uint32_t length, const char *plan) {
    failure why;
    const label hybrid = label_of("%sportable", tested->plan_prefix);
    if (!plan && is_hybrid(tested)) plan = hybrid.text;
    const engine_request request = {
        .problem.modulus.exponent = p,
        .preferences = {.kind = tested->kind, .length = length, .plan = plan, .strict = true}};
    engine *e = engine_open(&request, &why);
    assert_succeeds(e, why);
    assert_mentions(e->about.plan.text, tested->plan_prefix);
    return e;
}

static void the_portable_plan_agrees_with_gmp(void **state) {
    run_random_operations(open_tested(10007, 0, NULL), 300);
}

/* With squads. */
static void the_fused_plan_agrees_with_gmp(void **state) {
    if (is_hybrid(tested) && !is_thorough()) skip(); /* its persistent columns are fused too */
    const label plan = label_of("%sfused:64x1:2.2.2x8w:4.2.2x1w", tested->plan_prefix);
    run_random_operations(open_tested(5003, 0, plan.text), 100);
}

/* A group for each processor takes four, two or eight bands, and the repeat of the first. */
static void persistent_columns_agree_with_gmp(void **state) {
    const char *const shapes[] = {"64x1:2.2.2x4r:4.2.2x1", "64x1:2.2.2x8r:4.2.2x1",
                                  "8x1:2.2.2x2r:4.2.2x1"};
    for (size_t i = 0; i < (is_thorough() ? COUNT_OF(shapes) : 1); i++) {
        const label plan = label_of("%sfused:%s", tested->plan_prefix, shapes[i]);
        run_random_operations(open_tested(5003, 0, plan.text), 60);
    }
}

static void the_pipelined_plan_agrees_with_gmp(void **state) {
    run_random_operations(open_tested(7993, 0, "pipelined:8x1:3.1.2x2:2.2.2x2:2.1.2x1"), 60);
}

static void the_resident_plan_agrees_with_gmp(void **state) {
    run_random_operations(open_tested(2203, 0, "resident:2x1:4.1.2x1:2.1.4x1"), 60);
}

/* Four groups take a band each, and so work out its weights only once. */
static void the_resident_plan_agrees_with_gmp_when_it_keeps_its_invariants(void **state) {
    run_random_operations(open_tested(1709, 0, "resident:4x1:3.1.2x2:2.1.4x1"), 60);
}

/* Four groups take seven bands, of which the first is repeated, and five pairs of rows. */
static void the_resident_plan_agrees_with_gmp_when_its_waves_are_uneven(void **state) {
    run_random_operations(open_tested(7621, 0, "resident:8x1:4.1.2x4i:7.1.4x1"), 30);
    if (is_thorough())
        run_random_operations(open_tested(7621, 0, "resident:8x1:4.1.2x4:7.1.4x1"), 30);
}

static void every_small_prime_agrees_with_gmp(void **state) {
    for (uint32_t p = is_thorough() ? 2300 : 1400;
         (p = prime_at_or_below(p - 1)) >= DEVICE_MIN_EXPONENT;)
        run_random_operations(open_tested(p, 0, NULL), 10);
}

/* Both sides of each whole number of bits a word, from the least that is allowed to the most. */
static void every_word_size_is_exact(void **state) {
    const uint32_t words = length_for(tested, 10007);
    for (uint32_t bits = length_min_exponent(words) / words + 1;
         bits * words < length_max_exponent(tested, words); bits++) {
        uint32_t above = bits * words;
        while (prime_at_or_below(above) != above) above++;
        run_random_operations(open_tested(prime_at_or_below(bits * words), words, NULL), 10);
        run_random_operations(open_tested(above, words, NULL), 10);
    }
}

static void the_two_is_subtracted_at_every_shift(void **state) {
    const uint32_t p = 10007;
    engine *const pair[] = {open_tested(p, 0, NULL),
                            gmp_engine_open(&(engine_request){.problem.modulus.exponent = p})};
    mpz_t value;
    mpz_init(value);
    residue_random(value, mersenne_number(p), random_bits());
    for (int i = 0; i < 2; i++) {
        pair[i]->ops->load(pair[i], 0, value);
        for (uint32_t shift = 0; shift < p; shift++)
            pair[i]->ops->square_minus_two(pair[i], 0, 1, shift);
    }
    assert_same(pair, 0);
    mpz_clear(value);
    close_pair(pair);
}

static void a_window_gives_the_low_bits_at_every_shift(void **state) {
    const uint32_t p = 10007;
    engine *e = open_tested(p, 0, NULL);
    mpz_t value, unshifted;
    mpz_inits(value, unshifted, NULL);
    residue_random(value, mersenne_number(p), random_bits());
    e->ops->load(e, 0, value);
    e->ops->square(e, 0, 1);
    engine_fetch(e, 0, value);
    for (cursor c = {.engine = e}; c.shifts[0] < p; c.shifts[0]++) {
        uint64_t res64 = 0;
        bool known = false;
        assert_int_equal(register_low_bits(&c, 0, &res64, &known).cause, ENGINE_FINE);
        residue_shift(unshifted, value, p - c.shifts[0], mersenne_number(p));
        assert_true(known);
        assert_int_equal(res64, residue_low_bits(unshifted));
    }
    mpz_clears(value, unshifted, NULL);
    close_for_next(e);
}

/* A run of digits at their greatest size gives outputs that climb out of the exact range. (If all
 * digits were so, all outputs would be alike, and might wrap round together unseen.) */
static void outputs_that_outgrow_the_transform_are_noticed(void **state) {
    const uint32_t words = length_for(tested, 10007);
    uint32_t p = length_max_exponent(tested, words) + 1;
    mpz_t value;
    mpz_init(value);
    for (int round = 0; round < 8; round++) {
        p = prime_at_or_below(p - 1);
        engine *e = open_tested(p, words, NULL);
        mpz_set_ui(value, 0);
        for (uint32_t j = 1; j <= words * 3 / 4; j++)
            mpz_setbit(value, DIVIDE_UP(p * j, words) - 1);
        e->ops->load(e, 0, value);
        e->ops->square(e, 0, 1);
        assert_int_not_equal(engine_fetch(e, 0, value).cause, ENGINE_FINE);
        close_for_next(e);
    }
    mpz_clear(value);
}

/* Every digit at its greatest size is the worst there is. */
static void no_data_goes_wrong_up_to_the_proven_limit(void **state) {
    const uint32_t words = length_for(tested, 10007);
    const uint32_t p = prime_at_or_below((uint32_t)(words * tested->proven_bits_per_word(words)));
    engine *const pair[] = {open_tested(p, words, NULL),
                            gmp_engine_open(&(engine_request){.problem.modulus.exponent = p})};
    assert_false(pair[0]->about.can_lengthen);
    mpz_t value;
    mpz_init(value);
    for (uint32_t j = 1; j <= words; j++) mpz_setbit(value, DIVIDE_UP(p * j, words) - 1);
    for (int i = 0; i < 2; i++) {
        pair[i]->ops->load(pair[i], 0, value);
        pair[i]->ops->square(pair[i], 0, 1);
    }
    assert_same(pair, 0);
    mpz_clear(value);
    close_pair(pair);
}

/* Here p times a word's number is past 32 bits. Small radices build sooner. */
static void a_large_exponent_agrees_with_gmp(void **state) {
    const uint32_t p = is_thorough() ? 82589933 : 600011;
    const bool is_slow_to_build = tested->kind == ENGINE_NTT && !is_thorough();
    engine *e =
        open_tested(p, 0, is_slow_to_build ? "ntt-portable:32x1:4.2.2x8:4.2.2x8:4.4.2x2" : NULL);
    engine_report report;
    failure why;
    assert_succeeds(oracle_check(oracle_start(e, 2, p - 1), e, &report, &why), why);
    close_for_next(e);
}

/* Such words have the same weight, which a product of rounded factors need not show. */
static void an_exponent_may_share_any_factor_with_the_length(void **state) {
    const uint32_t length = is_hybrid(tested) ? 256 : 384;
    const uint32_t whole = length * ((uint32_t)tested->max_bits_per_word(length) - 1);
    const uint32_t excesses[] = {2, 3, 6, 64, length / 2, 0};
    for (size_t i = 0; i < COUNT_OF(excesses); i++)
        run_random_operations(open_tested(whole + excesses[i], length, NULL), 20);
}

enum { SLOTS = 60, MOST_REACH = 11, MOST_OUTPUTS = 25 };

static engine *open_to_factor(uint32_t p, uint32_t terms, const char *plan) {
    failure why;
    const engine_request request = {
        .problem = {.modulus.exponent = p, .slots = SLOTS, .terms = terms},
        .preferences = {.kind = tested->kind, .plan = plan, .strict = true}};
    engine *e = engine_open(&request, &why);
    assert_succeeds(e, why);
    return e;
}

static void fill_slots(engine *const pair[2], uint32_t count) {
    mpz_t value;
    mpz_init(value);
    for (uint32_t slot = 0; slot < count; slot++) {
        residue_random(value, pair[0]->modulus, random_bits());
        for (int i = 0; i < 2; i++) {
            pair[i]->ops->load(pair[i], 0, value);
            pair[i]->factoring->store(pair[i], slot, 0);
        }
    }
    mpz_clear(value);
}

/* The outputs take the place of the sequence, as in a sweep. */
static void run_factoring_operations(engine *e) {
    engine *const pair[] = {
        e, gmp_engine_open(&(engine_request){.problem = {.modulus = e->modulus, .slots = SLOTS}})};
    uint32_t slots[SLOTS];
    mpz_t bits;
    mpz_init(bits);
    for (int round = 0; round < 8; round++) {
        fill_slots(pair, SLOTS);
        const uint32_t start = random_below(SLOTS), times = 1 + random_below(100);
        for (uint32_t i = 0; i < SLOTS; i++) slots[i] = (start + 7 * i) % SLOTS;
        const uint32_t reach = random_below(MOST_REACH + 1), *sequence = slots + reach + 1;
        const convolution c = {slots, sequence, sequence, reach, 1 + random_below(MOST_OUTPUTS)};
        residue_random(bits, mersenne_number(127), random_bits());
        mpz_fdiv_r_2exp(bits, bits, times);
        for (int i = 0; i < 2; i++) {
            const factoring_ops *ops = pair[i]->factoring;
            ops->square_and_triple(pair[i], 0, times, bits);
            ops->multiply_by_stored(pair[i], 0, slots[1], round % 2 ? slots[2] : NO_SLOT,
                                    round % 4 < 2 ? slots[0] : NO_SLOT);
            ops->convolve(pair[i], &c);
        }
        assert_same(pair, 0);
        for (uint32_t k = 0; k < c.count; k++) {
            for (int i = 0; i < 2; i++) pair[i]->factoring->recall(pair[i], 1, sequence[k]);
            assert_same(pair, 1);
        }
    }
    mpz_clear(bits);
    close_pair(pair);
}

/* Between them: layers, cut tiles, parts apart, a third axis, idle teams, and every form. */
static void factoring_agrees_with_gmp(void **state) {
    const uint32_t terms = 2 * MOST_REACH + 1;
    if (tested->kind == ENGINE_FFT) {
        run_factoring_operations(
            open_to_factor(7001, terms, "pipelined:8x1:3.1.2x2:2.2.2x2:2.1.2x1"));
        if (is_thorough()) {
            run_factoring_operations(open_to_factor(2203, terms, "resident:2x1:4.1.2x1:2.1.4x1"));
            run_factoring_operations(open_to_factor(2203, terms, "resident:2x1:4.1.2x1i:2.1.4x1"));
        }
    } else {
        run_factoring_operations(
            open_to_factor(14009, terms, "ntt-portable:32x1:3.2.2x2:4.2.2x2/3"));
        if (is_thorough())
            run_factoring_operations(
                open_to_factor(14009, terms, "ntt-portable:4x1:3.2.2x1/3:4.2.2x2/3"));
    }
}

/* At the greatest exponent that has this length, the round-off is as close to its limit as a
 * test's. */
static void the_headroom_suffices_for_long_sums(void **state) {
    const uint32_t words = length_for(tested, 10007);
    for (uint32_t reach = 1; reach < 1000; reach *= 5) {
        const uint32_t terms = 2 * reach + 1;
        uint32_t p = length_max_exponent(tested, words), slots[2000];
        while (length_for_sums(tested, words, p, terms) != words) p--;
        p = prime_at_or_below(p);
        failure why;
        const engine_request request = {
            .problem = {.modulus.exponent = p, .slots = 1900, .terms = terms},
            .preferences = {.kind = tested->kind, .length = words}};
        engine *const pair[] = {
            engine_open(&request, &why),
            gmp_engine_open(&(engine_request){
                .problem = {.modulus.exponent = p, .slots = request.problem.slots}})};
        assert_succeeds(pair[0], why);
        fill_slots(pair, terms + reach + 1);
        for (uint32_t i = 0; i < COUNT_OF(slots); i++) slots[i] = i;
        for (int i = 0; i < 2; i++) {
            pair[i]->factoring->convolve(pair[i],
                                         &(convolution){slots + terms, slots, slots, reach, 1});
            pair[i]->factoring->recall(pair[i], 0, 0);
        }
        const engine_report report = pair[0]->ops->wait(pair[0]);
        print_message("%u terms: round-off %.3f\n", terms, report.roundoff);
        assert_true(report.cause == ENGINE_FINE && report.roundoff > 0.02 &&
                    report.roundoff < 0.25);
        assert_same(pair, 0);
        close_pair(pair);
    }
}

/* The carries are three times as large, and what they leave in a word must not grow on itself. */
static void tripling_is_stable_at_the_least_word_size(void **state) {
    const uint32_t words = length_for(tested, 10007), times = 3000;
    uint32_t p = length_min_exponent(words);
    while (prime_at_or_below(p) != p) p++;
    failure why;
    const engine_request request = {.problem = {.modulus.exponent = p, .slots = LEAST_SLOTS},
                                    .preferences = {.kind = tested->kind, .length = words}};
    engine *const pair[] = {engine_open(&request, &why),
                            gmp_engine_open(&(engine_request){
                                .problem = {.modulus.exponent = p, .slots = LEAST_SLOTS}})};
    assert_succeeds(pair[0], why);
    fill_slots(pair, 1);
    mpz_t ones;
    mpz_init(ones);
    modulus_value(ones, mersenne_number(times));
    for (int i = 0; i < 2; i++) pair[i]->factoring->square_and_triple(pair[i], 0, times, ones);
    assert_same(pair, 0);
    mpz_clear(ones);
    close_pair(pair);
}

int main(void) {
    putenv("POCL_MAX_PTHREAD_COUNT=4"); /* a group that waits needs a thread of its own */
    const struct CMUnitTest for_both[] = {
        cmocka_unit_test(the_portable_plan_agrees_with_gmp),
        cmocka_unit_test(the_fused_plan_agrees_with_gmp),
        cmocka_unit_test(persistent_columns_agree_with_gmp),
        cmocka_unit_test(every_small_prime_agrees_with_gmp),
        cmocka_unit_test(every_word_size_is_exact),
        cmocka_unit_test(an_exponent_may_share_any_factor_with_the_length),
        cmocka_unit_test(the_two_is_subtracted_at_every_shift),
        cmocka_unit_test(a_window_gives_the_low_bits_at_every_shift),
        cmocka_unit_test(outputs_that_outgrow_the_transform_are_noticed),
        cmocka_unit_test(factoring_agrees_with_gmp),
        cmocka_unit_test(the_headroom_suffices_for_long_sums),
        cmocka_unit_test(tripling_is_stable_at_the_least_word_size),
#ifndef __SANITIZE_ADDRESS__ /* the sanitizers do not see into kernels */
        cmocka_unit_test(a_large_exponent_agrees_with_gmp),
#endif
    };
    const struct CMUnitTest for_fft[] = {
        cmocka_unit_test(the_pipelined_plan_agrees_with_gmp),
        cmocka_unit_test(the_resident_plan_agrees_with_gmp),
        cmocka_unit_test(the_resident_plan_agrees_with_gmp_when_it_keeps_its_invariants),
        cmocka_unit_test(the_resident_plan_agrees_with_gmp_when_its_waves_are_uneven)};
    const struct CMUnitTest for_ntt[] = {
        cmocka_unit_test(no_data_goes_wrong_up_to_the_proven_limit)};
    const struct CMUnitTest for_hybrids[] = {
        cmocka_unit_test(the_fused_plan_agrees_with_gmp),
        cmocka_unit_test(persistent_columns_agree_with_gmp),
        cmocka_unit_test(the_portable_plan_agrees_with_gmp),
        cmocka_unit_test(every_word_size_is_exact),
        cmocka_unit_test(an_exponent_may_share_any_factor_with_the_length),
        cmocka_unit_test(the_two_is_subtracted_at_every_shift),
        cmocka_unit_test(outputs_that_outgrow_the_transform_are_noticed)};
    tested = &FFT_ARITHMETIC;
    int failed = cmocka_run_group_tests(for_both, NULL, NULL);
    failed += cmocka_run_group_tests(for_fft, NULL, NULL);
    tested = &NTT_ARITHMETIC;
    failed += cmocka_run_group_tests(for_both, NULL, NULL);
    failed += cmocka_run_group_tests(for_ntt, NULL, NULL);
    for (const arithmetic *const *next = ARITHMETICS; (tested = *next); next++) {
        if (is_hybrid(tested)) failed += cmocka_run_group_tests(for_hybrids, NULL, NULL);
    }
    return failed;
}
