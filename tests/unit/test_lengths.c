/* The table of lengths, the planner and the host's side of the words: all without a device. */
#include "support.h"

#include "cards.h"

#include "engine/arithmetic/lengths.h"
#include "engine/device/words.h"
#include "engine/engine.h"
#include "engine/modulus.h"
#include "engine/plan/h100.h"
#include "engine/plan/planner.h"
#include "engine/setup/resolve.h"
#include "engine/setup/setup.h"
#include "engine/setup/timed_plans.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const arithmetic *tested;

static void lengths_are_close_and_cover_every_exponent(void **state) {
    const uint32_t longest = length_for(tested, MAX_EXPONENT);
    assert_true(longest > 0);
    for (uint32_t words = length_for(tested, DEVICE_MIN_EXPONENT); words < longest;
         words = length_after(tested, words)) {
        const uint32_t next = length_after(tested, words),
                       limit = length_max_exponent(tested, words);
        if (words >= 64 << 10)
            assert_true(next <= words * ((tested == &NTT_ARITHMETIC) ? 1.23 : 1.07));
        assert_int_equal(length_for(tested, limit), words);
        assert_int_equal(length_for(tested, limit + 1), next);
        assert_true(length_min_exponent(next) <= limit);
    }
}

/* Unless it is thorough, this takes a fifth of the pairs. */
static void every_length_has_a_plan_on_every_kind_of_device(void **state) {
    const plan_limits devices[] = {
        card_limits(&H100),
        card_limits(&(card){.units = 60, .threads = 256, .local_kib = 64}),
        card_limits(&(card){.units = 24, .threads = 256, .local_kib = 32}),
        card_limits(&(card){.units = 8, .threads = 64, .local_kib = 16}),
        limits_of(&(device_info){.cores = 2,
                                 .max_threads = 256,
                                 .local_memory = 1 << 20,
                                 .unit_local_memory = 1 << 20},
                  &(engine_request){0}),
    };
    for (uint32_t words = length_after(tested, 0);
         words <= length_for(tested, MAX_EXPONENT) && words; words = length_after(tested, words)) {
        for (const plan_limits *limits = devices; limits < devices + COUNT_OF(devices); limits++) {
            if (!is_thorough() && random_below(COUNT_OF(devices)) != 0) continue;
            device_plan plan, parsed;
            failure why = {.text = ""};
            fail(&why, "no plan of %u words for device %td", words, limits - devices);
            assert_succeeds(planner_choose(tested, PLAN_PORTABLE, words, limits, &plan), why);
            assert_int_equal(plan_length(&plan), words);
            assert_true(plan_fits(&plan, limits));
            assert_succeeds(plan_parse(plan_text(&plan).text, &parsed, &why), why);
            assert_string_equal(plan_text(&parsed).text, plan_text(&plan).text);
        }
    }
}

static device_plan plan_of_row(const h100_row *row) {
    device_plan plan;
    failure why;
    assert_succeeds(plan_parse(row->plan, &plan, &why), why);
    return plan;
}

static void every_row_of_the_h100s_table_is_found_for_its_lengths(void **state) {
    const plan_limits h100 = card_limits(&H100);
    for (const h100_row *row = H100_ROWS; row->plan; row++) {
        device_plan found = plan_of_row(row);
        const uint32_t length = plan_length(&found);
        assert_int_equal(length_after(tested, length - 1), length);
        for (uint32_t words = length_after(tested, (row->from_k << 10) - 1); words <= length;
             words = length_after(tested, words)) {
            assert_true(timed_plan_find(tested, &(engine_request){0}, &(device_info){0}, &h100,
                                        words, &found));
            assert_string_equal(plan_text(&found).text, row->plan);
        }
    }
}

static void the_h100s_table_has_no_row_that_the_model_matches(void **state) {
    if (is_brief()) skip();
    for (const h100_row *row = H100_ROWS; row->plan; row++) {
        const device_plan own = plan_of_row(row);
        bool differs = false;
        for (uint32_t words = length_after(tested, (row->from_k << 10) - 1);
             !differs && words <= plan_length(&own); words = length_after(tested, words)) {
            const device_plan modelled =
                card_default_plan(&H100, tested, length_max_exponent(tested, words));
            differs = strcmp(plan_text(&modelled).text, row->plan) != 0;
        }
        if (!differs) print_error("the model finds %s by itself\n", row->plan);
        assert_true(differs);
    }
}

static void an_h100_is_spared_tuning_only_where_its_plans_were_timed(void **state) {
    plan_limits h100 = card_limits(&H100);
    assert_true(h100_was_timed(&FFT_ARITHMETIC, 8 << 20, &h100));
    assert_false(h100_was_timed(&FFT_ARITHMETIC, 40 << 20, &h100));
    assert_false(h100_was_timed(&NTT_ARITHMETIC, 8 << 20, &h100));
    h100.max_threads = 256;
    assert_false(h100_was_timed(&FFT_ARITHMETIC, 8 << 20, &h100));
}

/* Tuning tries the marks p, s and + on whichever shapes win. */
static label text_without_marks(device_plan plan) {
    for (pass_kind kind = 0; kind < PASS_KINDS; kind++) {
        pass_shape *pass = plan_pass(&plan, kind);
        pass->prefetch = pass->staggers_warps = false;
        pass->stagger = 0;
    }
    return plan_text(&plan);
}

/* As tuning does, this starts from a plan of the shortlist, and changes one pass at a time. */
static bool is_reached_from(device_plan plan, device_plan goal, const plan_limits *limits) {
    if (plan.threads != goal.threads || plan.groups_per_unit != goal.groups_per_unit) return false;
    for (pass_kind kind = 0; kind < PASS_KINDS; kind++) {
        if (!plan_pass(&goal, kind)->width) continue;
        shortlist variants = {0};
        planner_vary(&plan, kind, limits, &variants);
        *plan_pass(&plan, kind) = *plan_pass(&goal, kind);
        bool is_listed = false;
        for (size_t i = 0; i < variants.count; i++)
            is_listed |= strcmp(text_without_marks(variants.entries[i].plan).text,
                                text_without_marks(plan).text) == 0;
        if (!is_listed) return false;
    }
    return true;
}

static void tuning_can_reach_every_row_of_the_h100s_table(void **state) {
    const plan_limits h100 = card_limits(&H100);
    for (const h100_row *row = H100_ROWS; row->plan; row++) {
        const device_plan goal = plan_of_row(row);
        shortlist list = {0};
        planner_propose(tested, goal.form, plan_length(&goal), &h100, &list);
        bool is_reached = false;
        for (size_t i = 0; !is_reached && i < list.count; i++)
            is_reached = is_reached_from(list.entries[i].plan, goal, &h100);
        if (!is_reached) print_error("tuning cannot reach %s\n", row->plan);
        assert_true(is_reached);
    }
}

static void the_planner_alone_serves_the_exact_engine(void **state) {
    const plan_limits h100 = card_limits(&H100);
    device_plan plan;
    assert_false(timed_plan_find(&NTT_ARITHMETIC, &(engine_request){0}, &(device_info){0}, &h100,
                                 2 << 20, &plan));
}

static void only_hopper_is_asked_for_more_local_memory_than_it_reports(void **state) {
    const unsigned generations[] = {35, 52, 61, 70, 75, 80, 86, 87, 89, 90, 100, 120, 130};
    for (size_t i = 0; i < COUNT_OF(generations); i++) {
        card c = H100;
        c.generation = generations[i];
        assert_int_equal(card_limits(&c).local_memory >> 10, c.generation == 90 ? 227 : 48);
    }
}

/* In 32 KiB the exact engine does so to 160 million. The FFT's tiles are twice as long: it does so
 * to 160 million in 48 KiB, and to 150 in 32. */
static void cards_make_two_passes_from_60_to_200_million(void **state) {
    if (is_brief()) skip();
    for (const card *c = CARDS; c < CARDS + CARD_COUNT; c++) {
        const uint32_t last = tested == &FFT_ARITHMETIC
                                  ? (c->local_kib < 48 ? 150000000 : 160000000)
                                  : (c->local_kib < 48 ? 160000000 : 200000000);
        for (uint32_t p = 60000000; p <= last;
             p = length_max_exponent(tested, length_for(tested, p)) + 1) {
            if (!is_thorough() && random_below(4) != 0) continue;
            const device_plan plan = card_default_plan(c, tested, p);
            const plan_limits limits = card_limits(c);
            if (plan_trips(&plan) != 2) print_error("%s: %s\n", c->name, plan_text(&plan).text);
            assert_int_equal(plan_trips(&plan), 2);
            assert_true(plan_fits(&plan, &limits));
            assert_true(length_max_exponent(plan.numbers, plan_length(&plan)) >= p);
        }
    }
}

/* The last resort must not need every byte that a driver reports. */
static void the_last_resort_never_takes_its_rows_apart(void **state) {
    for (const card *c = CARDS; c < CARDS + CARD_COUNT; c++) {
        const plan_limits limits = card_limits(c);
        device_plan plan;
        assert_true(planner_choose(&NTT_ARITHMETIC, PLAN_PORTABLE, 4 << 20, &limits, &plan));
        assert_false(pass_goes_apart(plan.numbers, ROW_PASS, plan.rows, plan.threads));
    }
}

/* Only PTX can pause, and only NVIDIA's cap on registers tells how many groups stay on the chip. */
static void only_geforces_stagger_their_warps_and_keep_their_columns_persistent(void **state) {
    for (const card *c = CARDS; c < CARDS + CARD_COUNT; c++) {
        const device_plan plan = card_default_plan(c, &NTT_ARITHMETIC, 156000011);
        const bool is_wanted = c->generation >= 70;
        assert_int_equal(plan.columns.staggers_warps, is_wanted);
        assert_int_equal(plan.columns.is_persistent, is_wanted);
        assert_int_equal(plan.rows.staggers_warps, is_wanted);

        device_plan read;
        failure why;
        assert_succeeds(plan_parse(plan_text(&plan).text, &read, &why), why);
        assert_string_equal(plan_text(&read).text, plan_text(&plan).text);
    }
}

/* The fastest plans that were timed on an H100 within these limits. Its table needs 227 KiB. */
static void the_model_finds_the_plans_that_were_timed(void **state) {
    static const struct {
        uint32_t kib, exponent;
        const char *plan;
    } cases[] = {{48, 82589933, "ntt-fused:512x1:8.8.8x8/3w2sr:8.8.8.4x1/3w2s"},
                 {48, 90000049, "hybrid92-fused:512x1:8.8.8x8/3w2sr:8.8.8.4x1/3w2s"},
                 {48, 147999989, "ntt-fused:512x1:8.8.4.4x4/3w2psr:8.8.8.4x1/3w2ps"},
                 {32, 82589933, "ntt-fused:256x2:8.8.8x4/3:8.8.8.4x1/3"},
                 {32, 147999989, "ntt-fused:256x2:8.8.4.4x2/3:8.8.8.4x1/3"},
                 {48, 136279841, "resident:256x2:15.16.8x2/2wip:16.16.8x1/2wp"},
                 {48, 180000017, "pipelined:256x2:16.1.10x16p:16.1.8x16:8.8.4x4w"},
                 {226, 90000049, "resident:512x1:10.16.8x4w2ips+10:16.16.8x2wp+12"},
                 {226, 136279841, "resident:512x1:15.16.8x4w2ips+10:16.16.8x2wp+12"},
                 {226, 156000011, "resident:512x1:18.10.12x4w4ips+10:16.16.8x2wp+12"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const bool is_radeon = cases[i].kib == 32;
        const engine_request request = {.problem.modulus.exponent = cases[i].exponent,
                                        .preferences = {.max_local_memory = cases[i].kib << 10,
                                                        .max_threads = is_radeon ? 256 : 0,
                                                        .plain_opencl = is_radeon}};
        const device_info h100 = card_device(&H100);
        const plan_limits limits = limits_of(&h100, &request);
        device_plan plan;
        failure why;
        assert_succeeds(plan_parse(cases[i].plan, &plan, &why), why);
        const arithmetic *numbers = arithmetic_of(plan.numbers->kind);
        assert_true(planner_default(numbers, length_for(numbers, cases[i].exponent), &request,
                                    &limits, &plan));
        assert_string_equal(plan_text(&plan).text, cases[i].plan);
    }
}

static void only_short_resident_plans_are_a_single_wave(void **state) {
    const plan_limits limits = card_limits(&H100);
    const struct {
        const char *text;
        bool is_single_wave, keeps_invariants;
    } cases[] = {{"resident:256x1:4.8.8x4w:8.16.4x1", true, true},
                 {"resident:256x2:4.8.8x4w:8.16.4x1", true, false},
                 {"resident:256x1:16.1.16x16:16.16.8x1w", true, false},
                 {"fused:256x1:4.8.8x4w:8.16.4x1", false, false},
                 {"resident:256x1:4.8.8x2w:8.16.4x1", false, false},   /* 256 bands */
                 {"resident:256x1:16.4.8x8:8.16.8x1w", false, false}}; /* 257 pairs of rows */
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        device_plan plan;
        failure why;
        assert_succeeds(plan_parse(cases[i].text, &plan, &why), why);
        assert_int_equal(plan_is_single_wave(&plan, &limits), cases[i].is_single_wave);
        assert_int_equal(plan_keeps_invariants(&plan, &limits), cases[i].keeps_invariants);
    }
}

static void a_longer_length_or_a_hybrid_is_taken_only_if_the_choice_is_free(void **state) {
    const plan_limits limits = limits_of(
        &(device_info){.is_gpu = true,
                       .nvidia_generation = 90,
                       .cores = 132,
                       .max_threads = 256,
                       .local_memory = 64 << 10,
                       .unit_local_memory = 128 << 10},
        &(engine_request){.preferences = {.plain_opencl = true, .max_local_memory = 64 << 10}});
    const struct {
        engine_request request;
        const arithmetic *numbers;
        uint32_t length;
    } cases[] = {
        {{{95000011}}, &HYBRID_92_ARITHMETIC, 2048 << 10},
        {{{95000011}, .ruled_out.least_length = (2048 << 10) + 1}, &NTT_ARITHMETIC, 3072 << 10},
        {{{95000011, .slots = 1}}, &NTT_ARITHMETIC, 3072 << 10},
        {{{95000011}, .preferences.length = 2816 << 10}, &NTT_ARITHMETIC, 2816 << 10}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        device_plan plan;
        assert_true(
            planner_default(&NTT_ARITHMETIC, 2816 << 10, &cases[i].request, &limits, &plan));
        assert_ptr_equal(plan.numbers, cases[i].numbers);
        assert_int_equal(plan_length(&plan), cases[i].length);
    }
}

static void factoring_steps_over_eleven_layers_unless_the_length_is_given(void **state) {
    engine_request request = {{95000011, .slots = 1, .terms = 64}, {ENGINE_NTT}};
    for (uint32_t given = 0; given <= 2816 << 10; given += 2816 << 10) {
        resolved_request resolved;
        engine_sizing sizing;
        failure why;
        request.preferences.length = given;
        assert_succeeds(request_resolve(&request, &resolved, &why), why);
        assert_int_equal(resolved.words, given ? given : 3072 << 10);
        assert_succeeds(engine_sizing_find(&request, &sizing, &why), why);
        assert_int_equal(engine_size_for(&sizing, 2, 64, &why).length, resolved.words);
    }
}

/* Counts the outputs of p squarings that are expected to pass the share at which one is retried. */
static void a_whole_exact_test_rarely_needs_a_retry(void **state) {
    for (uint32_t words = 0; (words = length_after(&NTT_ARITHMETIC, words));) {
        const double p = length_max_exponent(&NTT_ARITHMETIC, words);
        const double deviation = 0.265 * sqrt(words) * pow(4, p / words);
        assert_true(p * words * erfc(ENGINE_ROUNDOFF_LIMIT * 0x1p92 / deviation / sqrt(2)) < 0.01);
    }
}

static void impossible_plans_are_refused(void **state) {
    const char *const plans[] = {"",
                                 "fast",
                                 "fused:64",
                                 "fused:64x1:4.4.4x2",
                                 "fused:64x1:4.4.17x2:4.4.4x1",
                                 "fused:8x1:4.4.4x2:4.4.4x1",
                                 "fused:64x1:4.4.4x3:4.4.4x1",
                                 "fused:64x1:4.4.4x2:4.4.1x1",
                                 "resident:64x1:4.1.4x2:4.1.4x2:4.4.4x1",
                                 "pipelined:64x1:4.4.4x2:4.4.4x1",
                                 "fused:64x1:4.1.4.4x2:4.4.4x1",
                                 "ntt-fused:64x1:5.4.4x2:4.4.4x1",
                                 "ntt-fused:64x1:14.4.4x2:4.4.4x1",
                                 "ntt-fused:64x1:4.4.4x2:3.4.4x1",
                                 "ntt-resident:64x1:4.4.4x2:4.4.4x1",
                                 "fused:64x1:4.4.4x2/3:4.4.4x1",
                                 "ntt-fused:64x1:4.4.4x2/2:4.4.4x1",
                                 "fused:32x1:4.4.4x2:16.16.4x1/2",
                                 "ntt-fused:64x1:4.4.4x2:4.4.4x1a",
                                 "fused:64x1:4.4.4x2:4.4.4x1r",
                                 "fused:64x1:4.4.4x2:4.1.4x2s:4.4.4x1",
                                 "fused:96x1:4.4.4x2w2:4.4.4x1",
                                 "fused:64x1:4.4.4x2:4.1.4x2/2:4.4.4x1",
                                 "fused:64x1:4.4.4x2w4:4.4.4x1",
                                 "fused:64x1:4.4.4x2:4.4.4x1i",
                                 "fused:64x1:3.3.4x2i:4.4.4x1",
                                 "fused:64x1:4.4.4x4i:4.3.2x1",
                                 "fused:64x1:4.4.4x2i:4.1.4x2:4.4.4x1",
                                 "ntt-fused:64x1:6.4.4x2i:4.4.4x1"};
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        device_plan plan;
        failure why;
        assert_false(plan_parse(plans[i], &plan, &why));
        assert_int_equal(why.blame, BLAME_INPUT);
    }
}

static void words_add_up_to_the_value(void **state) {
    const word_layout layouts[] = {
        {tested, 1279, 64, 4, 2, 0},
        {tested, 1279, 64, 4, 2, 22},
        {tested, 10007, length_for(tested, 10007), 16, 4, 106},
        {tested, 332192831, length_for(tested, 332192831), 3072, 1536, 500002}};
    mpz_t value, back, sum, term;
    mpz_inits(value, back, sum, term, NULL);
    for (const word_layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++) {
        const uint64_t p = layout->exponent, n = layout->words;
        void *digits = allocate(layout_register_bytes(*layout), 1);
        residue_random(value, mersenne_number(layout->exponent), random_bits());
        words_from_residue(*layout, digits, value);
        words_to_residue(*layout, back, digits);
        assert_true(mpz_cmp(value, back) == 0);

        mpz_set_ui(sum, 0);
        for (uint64_t j = 0; n < 1000 && j < n; j++) {
            const uint64_t position = (layout->first_word + j) % n;
            mpz_set_ui(term, 0);
            integer_add(term, (tested == &NTT_ARITHMETIC) ? ((int64_t *)digits)[position]
                                                          : ((int32_t *)digits)[position]);
            mpz_mul_2exp(term, term, DIVIDE_UP(p * j, n));
            mpz_add(sum, sum, term);
        }
        residue_reduce(sum, mersenne_number(layout->exponent));
        assert_true(n >= 1000 || mpz_cmp(value, sum) == 0);
        free(digits);
    }
    mpz_clears(value, back, sum, term, NULL);
}

int main(void) {
    const struct CMUnitTest for_both[] = {
        cmocka_unit_test(lengths_are_close_and_cover_every_exponent),
        cmocka_unit_test(every_length_has_a_plan_on_every_kind_of_device),
        cmocka_unit_test(cards_make_two_passes_from_60_to_200_million),
        cmocka_unit_test(the_last_resort_never_takes_its_rows_apart),
        cmocka_unit_test(only_hopper_is_asked_for_more_local_memory_than_it_reports),
        cmocka_unit_test(only_geforces_stagger_their_warps_and_keep_their_columns_persistent),
        cmocka_unit_test(only_short_resident_plans_are_a_single_wave),
        cmocka_unit_test(words_add_up_to_the_value),
    };
    const struct CMUnitTest others[] = {
        cmocka_unit_test(every_row_of_the_h100s_table_is_found_for_its_lengths),
        cmocka_unit_test(the_h100s_table_has_no_row_that_the_model_matches),
        cmocka_unit_test(an_h100_is_spared_tuning_only_where_its_plans_were_timed),
        cmocka_unit_test(tuning_can_reach_every_row_of_the_h100s_table),
        cmocka_unit_test(the_model_finds_the_plans_that_were_timed),
        cmocka_unit_test(the_planner_alone_serves_the_exact_engine),
        cmocka_unit_test(a_longer_length_or_a_hybrid_is_taken_only_if_the_choice_is_free),
        cmocka_unit_test(factoring_steps_over_eleven_layers_unless_the_length_is_given),
        cmocka_unit_test(a_whole_exact_test_rarely_needs_a_retry),
        cmocka_unit_test(impossible_plans_are_refused),
    };
    tested = &NTT_ARITHMETIC;
    int failed = cmocka_run_group_tests(for_both, NULL, NULL);
    tested = &FFT_ARITHMETIC;
    failed += cmocka_run_group_tests(for_both, NULL, NULL);
    return failed + cmocka_run_group_tests(others, NULL, NULL);
}
