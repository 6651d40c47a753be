/* The parts of P-1, against published figures and the definitions, and with injected faults. */
#include "support.h"

#include "base/clock.h"
#include "engine/gmp_engine.h"
#include "engine/modulus.h"
#include "factoring/partners.h"
#include "factoring/primes.h"
#include "faulty_engine.h"
#include "jobs/pminus1/bounds.h"
#include "jobs/pminus1/factor_search.h"
#include "jobs/pminus1/stage1.h"
#include "jobs/pminus1/stage2.h"
#include "mersenne/exponent.h"
#include "mersenne/run/background_check.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

static bool is_prime(uint64_t n) {
    for (uint64_t d = 2; d * d <= n; d++) {
        if (n % d == 0) return false;
    }
    return n > 1;
}

static void the_sieve_finds_just_the_primes(void **state) {
    for (uint64_t first = 0; first < MOST_B2; first = 1000 * first + 1 + random_below(9)) {
        prime_walk walk = primes_between(first, first + 300);
        for (uint64_t n = first; n <= first + 300; n++) {
            if (is_prime(n)) assert_int_equal(primes_next(&walk), n);
        }
        assert_int_equal(primes_next(&walk), 0);
        primes_close(&walk);
    }
    size_t count = 0;
    prime_walk walk = primes_between(0, 1000000);
    while (primes_next(&walk)) count++;
    primes_close(&walk);
    assert_int_equal(count, 78498);
}

/* The figures are those of Prime95's formula. */
static void the_chance_of_a_factor_is_the_published_one(void **state) {
    const double rows[][6] = {{70e6, 75, 450e3, 14e6, 1.28, 3.50},
                              {120e6, 77, 750e3, 26e6, 1.39, 3.72},
                              {140e6, 77, 900e3, 32e6, 1.54, 4.03},
                              {140e6, 77, 1e6, 1e9, 1.61, 6.80},
                              {332e6, 81, 1.9e6, 75e6, 1.53, 3.95}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const double *row = rows[i];
        const factor_chance chance =
            chance_of_factor(mersenne_number((uint32_t)row[0]), row[1], (uint64_t)row[2],
                             (uint64_t)row[2], (uint64_t)row[3]);
        assert_float_equal(100 * chance.stage1, row[4], 0.011);
        assert_float_equal(100 * chance.both, row[5], 0.011);
    }
}

/* The factors of F24 and those of 2^(2^25) - 1 are taken to have the same form, k 2^26 + 1. */
static void the_chance_counts_all_that_is_known_of_a_fermat_factor(void **state) {
    const uint64_t b1 = 100000, b2 = 3000000;
    assert_float_equal(chance_of_factor((modulus){1 << 24, true}, 70, b1, b1, b2).both,
                       chance_of_factor(mersenne_number(1 << 25), 70, b1, b1, b2).both, 1e-6);
}

static void stage_1_has_the_published_exponent_and_product(void **state) {
    failure why;
    stage1 stage;
    test_state s;
    state_init(&s);
    assert_succeeds(smooth_exponent(s.residues[0], 2 * 1009, 0, 10, &why), why);
    assert_int_equal(mpz_get_ui(s.residues[0]), 5085360);

    assert_succeeds(stage1_open(&stage, mersenne_number(1061), 0, 1000, NULL, &why) &&
                        sequence_start(&s, &stage.sequence, mersenne_number(1061), NULL, &why),
                    why);
    assert_int_equal(mpz_sizeinbase(stage.exponent, 2), 1449);
    s.block = 100;
    engine *e = gmp_engine_open(
        &(engine_request){.problem = {.modulus.exponent = 1061, .slots = STAGE1_SLOTS}});
    cursor c = cursor_load(e, 0, &s);
    cursor_advance(&c, 1500);
    cursor_snapshot(&c, true);
    cursor_collect(&c, true, &s);
    assert_int_equal(residue_low_bits(s.residues[VALUE]), 0xC5758646BF30929E);
    assert_int_equal(residue_low_bits(s.residues[PRODUCT]), 0xE94CAA151D188737);
    engine_close(e);
    stage1_close(&stage);
    state_clear(&s);
}

static const uint32_t SOME_D[] = {4, 6, 10, 12, 18, 30, 42, 60, 90, 210, 330, 420};

static grid random_grid(stage2_method method, uint64_t above, uint64_t b2) {
    for (;;) {
        const uint32_t d = SOME_D[random_below(COUNT_OF(SOME_D))], least = least_table(d);
        const grid s = method == METHOD_PAIRING
                           ? (grid){method, above, b2, d, least + random_below(4 * least), 0}
                           : (grid){method, above, b2, d, least, 1 + random_below(40)};
        if (grid_is_sound(&s, above)) return s;
    }
}

/* In any order of steps, as after a rollback. */
static void pairing_covers_every_prime(void **state) {
    for (int trial = 0; trial < 60; trial++) {
        const uint64_t above = 2 + random_below(trial % 2 ? 30 : 30000),
                       b2 = above + 1 + random_below(trial % 3 ? 30000 : 50);
        const grid s = random_grid(METHOD_PAIRING, above, b2);
        bool *is_missed = primes_sieve(0, b2 + 1);
        partners p;
        partners_open(&p, &s);
        for (uint32_t k = (uint32_t)grid_steps(&s); k-- > 0;) {
            const bool *is_taken = partners_of_step(&p, k);
            const int64_t middle = (int64_t)((grid_first_step(&s) + k) * s.d);
            for (int64_t j = -(int64_t)p.greatest_j; j <= p.greatest_j; j += 2) {
                if (is_prime_to(llabs(j), s.d) && is_taken[p.entry_of_j[llabs(j)]] &&
                    middle + j > 0 && middle + j <= (int64_t)b2)
                    is_missed[middle + j] = false;
            }
        }
        assert_null(memchr(is_missed + above + 1, true, b2 - above));
        partners_close(&p);
        free(is_missed);
    }
}

/* Stops at a random step, and goes on from there with new tables. */
static void run_stage_2(uint32_t p, const grid *shape, const mpz_t x, uint32_t last_step,
                        test_state *s) {
    stage2 stage;
    failure why;
    stage2_open(&stage, shape, &(operation_costs){1, 1, 1, 1, 1}, x, NULL);
    assert_succeeds(sequence_start(s, &stage.sequence, mersenne_number(p), NULL, &why), why);
    const uint32_t ends[] = {1 + random_below(last_step), last_step};
    for (size_t i = 0; i < COUNT_OF(ends) && s->iteration < last_step; i++) {
        computation work = {.engine = gmp_engine_open(&(engine_request){
                                .problem = {.modulus.exponent = p, .slots = grid_slots(shape)}})};
        stage.sequence.build_tables(&work, s);
        cursor c = cursor_load(work.engine, 0, s);
        while (c.iteration < ends[i]) cursor_advance(&c, 1 + random_below(ends[i] - c.iteration));
        cursor_snapshot(&c, true);
        cursor_collect(&c, true, s);
        assert_true(stage.sequence.check_on_device(&work, s, NULL));
        engine_close(work.engine);
    }
    stage2_close(&stage);
}

/* A factor f of a small M, and a prime q such that x has the order q modulo f. */
static uint64_t plant_prime(uint32_t *p, mpz_t f, mpz_t x) {
    for (;;) {
        *p = 101 + 2 * random_below(200);
        const uint64_t k = 1 + random_below(6000);
        mpz_set_ui(f, 2 * k * *p + 1);
        mpz_set_ui(x, 2);
        mpz_powm_ui(x, x, *p, f);
        if (mpz_cmp_ui(x, 1) != 0 || !is_prime(*p) || !mpz_probab_prime_p(f, 9)) continue;
        const uint64_t q = greatest_prime_in((uint32_t)k);
        if (q < 11) continue;
        mpz_ui_pow_ui(x, 3, 2 * *p * (k / q));
        residue_reduce(x, mersenne_number(*p));
        if (mpz_fdiv_ui(x, mpz_get_ui(f)) != 1) return q;
    }
}

static void a_prime_at_any_edge_of_stage_2_is_found(void **state) {
    mpz_t f, x;
    mpz_inits(f, x, NULL);
    test_state s;
    state_init(&s);
    for (int trial = 0; trial < (is_thorough() ? 1000 : share_of(40)); trial++) {
        uint32_t p = 0;
        const uint64_t q = plant_prime(&p, f, x), r = (uint64_t[]){3, 5, 7, 11}[random_below(4)];
        /* First, last, alone; and where the polynomial just covers a multiple in its place, or just
         * not. */
        const uint64_t ranges[][2] = {{q - 1, q + random_below(3 * q)},
                                      {2 + random_below(q - 2), q},
                                      {q - 1, q},
                                      {7, r * q},
                                      {7, r * q - 1},
                                      {q - 1, r * q + random_below(r * q)}};
        for (size_t i = 0; i < 2 * COUNT_OF(ranges); i++) {
            const grid shape =
                random_grid(METHOD_PAIRING + i % 2, ranges[i / 2][0], ranges[i / 2][1]);
            run_stage_2(p, &shape, x, (uint32_t)grid_steps(&shape), &s);
            assert_true(mpz_divisible_p(s.residues[ACCUMULATOR], f));
        }
    }
    state_clear(&s);
    mpz_clears(f, x, NULL);
}

/* The published output is for the product of V(mD) - V(j), where V(k) = x^k + x^-k. Ours has the
 * further factors r^(n^2), and -x^j for each j. */
static void the_polynomial_gives_the_published_output(void **state) {
    enum { P = 30071, D = 210, N = 24, M = 40 };
    failure why;
    mpz_t x, mersenne, scale;
    mpz_inits(x, mersenne, scale, NULL);
    modulus_value(mersenne, mersenne_number(P));
    assert_succeeds(smooth_exponent(scale, 2 * P, 0, 109, &why), why);
    mpz_set_ui(x, 3);
    mpz_powm(x, x, scale, mersenne);
    test_state s;
    state_init(&s);
    run_stage_2(P, &(grid){METHOD_POLYNOMIAL, (M - 2) * D, M * D, D, N, 2}, x, 3, &s);

    mpz_set_si(scale, -N * N * D / 2);
    for (uint32_t j = 1; j < D / 2; j++) mpz_sub_ui(scale, scale, is_prime_to(j, D) ? j : 0);
    mpz_powm(scale, x, scale, mersenne);
    mpz_mul(x, scale, s.residues[CHECK_PRODUCT]);
    residue_reduce(x, mersenne_number(P));
    assert_int_equal(residue_low_bits(x), 0x010AC5A11D89D740);
    state_clear(&s);
    mpz_clears(x, mersenne, scale, NULL);
}

/* p, B1, B2, and how many prime factors M has. */
static void factors_are_parted(void **state) {
    const uint64_t rows[][4] = {{11, 4, 0, 2},    {29, 36, 0, 3},    {43, 1000, 0, 3},
                                {67, 8539, 0, 2}, {67, 30, 9000, 2}, {61, 2000, 0, 1}};
    mpz_t number;
    mpz_init(number);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        modulus_value(number, mersenne_number((uint32_t)rows[i][0]));
        factor_list parts =
            split_factor(number, mersenne_number((uint32_t)rows[i][0]), rows[i][1], rows[i][2]);
        assert_int_equal(parts.count, rows[i][3]);
        for (size_t k = 0; k < parts.count; k++) {
            assert_true(mpz_cmp_ui(parts.factors[k], 1) > 0 &&
                        mpz_divisible_p(number, parts.factors[k]));
            mpz_divexact(number, number, parts.factors[k]);
        }
        assert_int_equal(mpz_cmp_ui(number, 1), 0);
        factor_list_free(&parts);
    }
    mpz_clear(number);
}

/* With so low a B1, stage 2 finds most factors through numbers that are not prime. */
static void whatever_stage_2_finds_is_parted(void **state) {
    mpz_t factor;
    mpz_init(factor);
    planned = (fault_plan){0};
    unsigned several = 0;
    for (uint32_t p = 139; p > 20; p = prime_at_or_below(p - 1)) {
        asked = (pminus1_input){
            .factoring = {.b1 = 2 + random_below(3), .b2 = 300 + random_below(3000)}};
        found_factors result =
            finish_pminus1(p, faulty_options(), METHOD_PAIRING + random_below(2));
        several += strchr(result.factors, ',') != NULL;
        for (char *rest = result.factors; rest && *rest;) {
            mpz_set_str(factor, strsep(&rest, ","), 10);
            assert_true(mpz_probab_prime_p(factor, 25));
        }
    }
    assert_true(several > 0);
    mpz_clear(factor);
}

static pthread_t main_thread;

static void *allocate_on_main_thread(size_t size) {
    return must_have(pthread_equal(pthread_self(), main_thread) ? malloc(size) : NULL);
}

static void work_in_the_background_runs_out_of_memory_alone(void **state) {
    test_state checked;
    failure why;
    state_init(&checked);
    assert_true(sequence_start(&checked, &LL_SEQUENCE, mersenne_number(1009), NULL, &why));
    checked.iteration = 1;
    main_thread = pthread_self();
    mp_set_memory_functions(allocate_on_main_thread, NULL, NULL);
    factor_search *search =
        search_start(&(pminus1_input){.modulus.exponent = 1009}, checked.residues[VALUE], 1, 2, 0);
    background_check *check = background_check_start(&checked);
    while (!search_is_done(search) || !task_is_done(check->task)) clock_sleep(0.001);
    mp_set_memory_functions(NULL, NULL, NULL);
    assert_false(search_check(search, &why));
    assert_mentions(why.text, "out of host memory");
    assert_false(task_check(check->task, &why));
    search_discard(search);
    background_check_discard(check);
    state_clear(&checked);
}

static fault_plan random_fault(fault_place place, uint32_t first, uint32_t last) {
    return (fault_plan){.place = place,
                        .effect = random_below(REPORT + 1),
                        .cause = ENGINE_BAD_TRANSFER,
                        .at = first + random_below(last - first + 1)};
}

static void no_fault_changes_stage_1(void **state) {
    if (is_brief()) skip(); /* a proportion needs all the trials */
    asked = (pminus1_input){.factoring = {.b1 = 107, .b2 = NO_STAGE2}};
    planned = (fault_plan){0};
    finish_pminus1(1009, faulty_options(), METHOD_CHEAPER);
    const fault_plan sound = planned;
    uint32_t errors = 0;
    for (int trial = 0; trial < 200; trial++) {
        const fault_place place = random_below(AT_COLLECT + 1);
        planned = random_fault(place, 1, sound.counts[place]);
        const found_factors result = finish_pminus1(1009, faulty_options(), METHOD_CHEAPER);
        assert_string_equal(result.factors, "3454817");
        errors += history_error_count(&result.history) > 0;
    }
    assert_in_range(errors, 170, 200);
}

/* The prime is the last one, so every such fault would lose it. The timing decides the shape, and
 * with it the counts, so a planned fault may never come. */
static void a_fault_in_the_tables_or_the_chirp_loses_no_factor(void **state) {
    asked = (pminus1_input){.factors = "10722169", .factoring = {.b1 = 257, .b2 = 9719}};
    for (stage2_method method = METHOD_PAIRING; method < METHODS; method++) {
        uint32_t errors = 0;
        planned = (fault_plan){0};
        finish_pminus1(1087, faulty_options(), method);
        const fault_plan sound = planned;
        for (int trial = 0; trial < 60; trial++) {
            const fault_place place = trial % 2 ? AT_STORE : AT_CHIRP;
            planned = random_fault(place, 2, sound.counts[place]);
            const found_factors result = finish_pminus1(1087, faulty_options(), method);
            assert_string_equal(result.factors, "2144921195591");
            errors += history_error_count(&result.history) > 0;
        }
        assert_in_range(errors, 30, 60);
    }
}

/* With the costs that are modelled for an H100. */
static budget budget_of(uint32_t p, double gibibytes) {
    budget b = {{.problem.modulus.exponent = p, .preferences.kind = ENGINE_FFT},
                {(uint64_t)(gibibytes * 0x1p30), UINT64_MAX},
                {7680 << 10, 129e-6, 194e-6, 390e-6, 4e-6},
                METHOD_CHEAPER};
    failure why;
    assert_succeeds(budget_find_sizes(&b, &why), why);
    return b;
}

static void more_memory_buys_a_quicker_stage_2_and_higher_bounds(void **state) {
    const pminus1_input input = {.modulus.exponent = 136279841,
                                 .factoring = {.factored_bits = 77, .tests_saved = 1}};
    double seconds = INFINITY, last_gain = 0;
    for (unsigned gibibytes = 2; gibibytes <= 72; gibibytes += gibibytes < 8 ? 2 : 32) {
        const budget b = budget_of(input.modulus.exponent, gibibytes);
        const stage2_plan plan = budget_best(&b, 100000, 100000, 100000000);
        double gain = 0;
        const bounds chosen = bounds_choose(&input, &b, 0, 0, &gain);
        print_message("%u GiB: %s, D = %u, %u slots, %.0f s; best B1 = %" PRIu64 ", B2 = %" PRIu64
                      "\n",
                      gibibytes, method_name(plan.grid.method), plan.grid.d, grid_slots(&plan.grid),
                      plan.seconds, chosen.b1, chosen.b2);
        assert_true(plan.bytes <= b.memory.total && plan.seconds < seconds && gain > last_gain);
        assert_true(gibibytes > 2 || plan.grid.method == METHOD_PAIRING);
        assert_true(gibibytes < 8 || plan.grid.method == METHOD_POLYNOMIAL);
        assert_in_range(chosen.b1, 300000, 1000000);
        assert_in_range(chosen.b2 / chosen.b1, 10, 1000);
        seconds = plan.seconds;
        last_gain = gain;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sieve_finds_just_the_primes),
        cmocka_unit_test(the_chance_of_a_factor_is_the_published_one),
        cmocka_unit_test(the_chance_counts_all_that_is_known_of_a_fermat_factor),
        cmocka_unit_test(stage_1_has_the_published_exponent_and_product),
        cmocka_unit_test(pairing_covers_every_prime),
        cmocka_unit_test(a_prime_at_any_edge_of_stage_2_is_found),
        cmocka_unit_test(the_polynomial_gives_the_published_output),
        cmocka_unit_test(factors_are_parted),
        IN_SCRATCH_FOLDER(whatever_stage_2_finds_is_parted),
        cmocka_unit_test(work_in_the_background_runs_out_of_memory_alone),
        IN_SCRATCH_FOLDER(no_fault_changes_stage_1),
        IN_SCRATCH_FOLDER(a_fault_in_the_tables_or_the_chirp_loses_no_factor),
        cmocka_unit_test(more_memory_buys_a_quicker_stage_2_and_higher_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
