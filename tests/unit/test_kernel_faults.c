/* Whole runs on the real kernels, each with one planted fault.
 *
 * With the arguments PLAN EXPONENT FAULTS it tries just that plan, as on a GPU. */
#include "support.h"

#include "../faults/planter.h"
#include "engine/plan/plan.h"
#include "engine/setup/setup.h"
#include "faulty_engine.h"
#include "mersenne/store/checkpoints.h"

#include <string.h>

enum { ITERATIONS = 40, FEW_ITERATIONS = 4 };

static const char *const SITE_NAMES[FAULT_SITES] = {
    "tile",  "butterfly",  "word",   "digit",    "carry",          "mailbox",
    "shift", "loop count", "buffer", "argument", "skipped launch", "repeated launch"};

typedef struct {
    const char *plan;
    uint32_t exponent;
    bool is_quick; /* it is among the short forms of the tests */
} subject;

/* Each exponent is near the most for its length, so that words are large and carries long. */
static subject subjects[] = {{"portable:8x1:3.1.2x2:2.1.4x1", 2113, false},
                             {"fused:8x1:3.1.2x2:2.1.4x1", 2113, false},
                             {"pipelined:8x1:3.1.2x2:2.2.2x2:2.1.2x1", 7993, false},
                             {"resident:2x1:4.1.2x1:2.1.4x1", 2833, true},
                             {"ntt-portable:8x1:3.1.2x2:2.1.4x1", 4111, true},
                             {"ntt-fused:8x1:4.1.2x2r:2.1.4x1", 5483, false},
                             {"hybrid61-portable:8x1:4.1.2x2:2.1.4x1", 4903, false},
                             {"hybrid61-fused:8x1:4.1.2x2:2.1.4x1", 4903, false},
                             {"hybrid92-portable:8x1:4.1.2x2:2.1.4x1", 6883, false},
                             {"hybrid92-fused:8x1:4.1.2x2:2.1.4x1", 6883, false},
                             {"ntt-fused:8x1:4.1.2x2/3:2.1.4x1/3", 5483, false}};
static size_t subject_count = COUNT_OF(subjects);
static uint32_t faults_for_each;

/* The fault is for the first engine that runs on the device, from when it has started. */
static device_fault next_fault;
static bool is_fault_due;

static engine *open_and_arm(const engine_request *request, failure *why) {
    engine *e = engine_open(request, why);
    if (e && is_fault_due) planter_arm(next_fault);
    is_fault_due = false;
    return e;
}

static void expect_fault(device_fault fault) {
    next_fault = fault;
    is_fault_due = true;
}

static const device_fault NO_FAULT = {.launch = UINT32_MAX};

typedef struct {
    bool is_right;
    test_history history;
} ending;

/* The right value is worked out once for all the runs that share it. */
typedef struct {
    uint32_t exponent, iterations;
    mpz_t value;
    ending ending;
} watch;

static watch watched;

static bool watch_save(void *context, uint32_t reached, const test_state *saved) {
    watch *w = context;
    if (saved->iteration == w->iterations)
        w->ending = (ending){mpz_cmp(saved->residues[VALUE], w->value) == 0, saved->history};
    return false;
}

/* No Jacobi check follows so short a run. */
static ending run_ll(const subject *s, uint32_t iterations, bool skips_check, device_fault fault) {
    const run_options options = {
        .open_engine = open_and_arm,
        .engine = {.preferences.plan = s->plan, .problem.skips_check = skips_check},
        .shift = (int64_t)(fault.seed % s->exponent),
        .stop_after = iterations,
        .report_every = 13,
        .save_every = 22,
        .save_seconds = 1e9,
        .host_check_seconds = 1e9};
    claim c;
    failure why;
    if (watched.exponent != s->exponent || watched.iterations != iterations)
        value_by_definition(watched.value, &LL_JOB, s->exponent, iterations);
    watched.exponent = s->exponent;
    watched.iterations = iterations;
    watched.ending = (ending){0};
    expect_fault(fault);
    c = claim_of(&LL_JOB, mersenne_number(s->exponent));
    assert_int_equal(claim_try(&c, &why), LOCK_TAKEN);
    assert_succeeds(run_test(&c, &LL_SEQUENCE, NULL, &options,
                             &(run_observer){&watched, .on_save = watch_save}, &(test_result){0},
                             &why) == RUN_STOPPED &&
                        checkpoints_clear(&c, &why),
                    why);
    claim_release(&c);
    return watched.ending;
}

typedef struct {
    uint32_t planted, noticed, by_exact_check;
    uint32_t unchecked, wrong_unchecked;
} tally;

static void count_ending(tally *t, ending e) {
    assert_true(e.is_right);
    assert_in_range(history_error_count(&e.history), 0, 1);
    t->planted++;
    t->noticed += history_error_count(&e.history);
    t->by_exact_check += e.history.errors[ERROR_WRONG_SUM];
}

static tally print_tallies(const tally *tallies) {
    tally all = {0};
    print_message("%-16s %8s %8s %12s %18s\n", "", "planted", "counted", "exact check",
                  "wrong without it");
    for (fault_site site = 0; site < FAULT_SITES; site++) {
        const tally t = tallies[site];
        print_message("%-16s %8u %8u %12u %10u of %4u\n", SITE_NAMES[site], t.planted, t.noticed,
                      t.by_exact_check, t.wrong_unchecked, t.unchecked);
        all.planted += t.planted;
        all.by_exact_check += t.by_exact_check;
        all.wrong_unchecked += t.wrong_unchecked;
    }
    return all;
}

static plan_form form_of(const char *text) {
    device_plan plan;
    failure why;
    assert_succeeds(plan_parse(text, &plan, &why), why);
    return plan.form;
}

static bool has_site(plan_form form, fault_site site) {
    return site == IN_LOOP_COUNT ? form == PLAN_RESIDENT
                                 : site != IN_MAILBOX || form != PLAN_PORTABLE;
}

/* A resident plan's other kernels are the portable plan's, and would take most of the faults. */
static device_fault random_fault(plan_form form, fault_site site, uint32_t launches) {
    const bool is_within = site < IN_BUFFER && form == PLAN_RESIDENT;
    return (device_fault){site, random_below(launches), is_within ? "resident_iterations" : NULL,
                          random_below(UINT32_MAX), random_bits()};
}

/* `faults` of them are within the kernels, and the others come on top. */
static void try_subject(const subject *s, uint32_t faults, tally *tallies) {
    print_message("%s\n", s->plan);
    const ending sound = run_ll(s, ITERATIONS, false, NO_FAULT);
    assert_true(sound.is_right && history_error_count(&sound.history) == 0);
    const uint32_t launches = planter_record().launches;
    const plan_form form = form_of(s->plan);
    for (uint32_t turn = 0, within = 0; within < faults; turn++) {
        const fault_site site = turn % FAULT_SITES;
        if (!has_site(form, site)) continue;
        device_fault fault;
        ending e;
        do {
            fault = random_fault(form, site, launches);
            e = run_ll(s, ITERATIONS, false, fault);
        } while (e.is_right && !planter_record().has_struck);
        count_ending(&tallies[site], e);
        within += site < IN_BUFFER;
        if (e.history.errors[ERROR_WRONG_SUM] == 0) continue;
        e = run_ll(s, ITERATIONS, true, fault);
        tallies[site].unchecked++;
        tallies[site].wrong_unchecked += !e.is_right;
    }
}

static void no_fault_changes_a_residue_though_many_would_without_the_check(void **state) {
    if (is_brief()) skip(); /* a proportion needs all the trials */
    tally tallies[FAULT_SITES] = {{0}};
    for (const subject *s = subjects; s < subjects + subject_count; s++) {
        if (s->is_quick || is_thorough()) try_subject(s, faults_for_each, tallies);
    }
    const tally all = print_tallies(tallies);
    assert_true(all.wrong_unchecked > all.planted / 10);
    for (fault_site site = IN_WORD; site < FAULT_SITES && is_thorough(); site++)
        assert_true(tallies[site].wrong_unchecked > 0);
}

/* The tables are among them, which a retry must renew. */
static void a_flip_in_any_buffer_after_any_launch_changes_no_residue(void **state) {
    for (const subject *s = subjects; s < subjects + subject_count; s++) {
        if (!s->is_quick && !is_thorough()) continue;
        tally t = {0};
        run_ll(s, FEW_ITERATIONS, false, NO_FAULT);
        const fault_record sound = planter_record();
        for (uint32_t i = 0; i < sound.launches * sound.buffers; i++) {
            const device_fault fault = {IN_BUFFER, i / sound.buffers, NULL, i % sound.buffers,
                                        random_bits()};
            count_ending(&t, run_ll(s, FEW_ITERATIONS, false, fault));
        }
        print_message("%s: %u flips, %u counted\n", s->plan, t.planted, t.noticed);
        assert_true(t.noticed > 0);
    }
}

/* The plan must be one that never waits. After a fault, groups have so little patience (sites.cl)
 * that a busy processor can make a wait expire, which is a fair reason to give a plan up. */
static void a_fault_while_the_engine_starts_costs_neither_the_run_nor_the_plan(void **state) {
    const subject *s = &subjects[4];
    assert_int_equal(form_of(s->plan), PLAN_PORTABLE);
    const engine_request request = {.problem.modulus = mersenne_number(s->exponent),
                                    .preferences.plan = s->plan};
    failure why;
    engine_close(engine_open(&request, &why));
    planter_arm((device_fault){SKIPPED_LAUNCH});
    engine *e = engine_open(&request, &why);
    assert_succeeds(e, why);
    assert_true(planter_record().has_struck);
    assert_string_equal(e->about.plan.text, s->plan);
    engine_close(e);
}

static engine_request stage_2_request;

/* Stage 1 stays on GMP. */
static engine *open_for_stage_2(const engine_request *request, failure *why) {
    if (!request->problem.terms) return engine_open(request, why);
    engine_request on_device = *request;
    on_device.preferences.kind = ENGINE_AUTOMATIC;
    on_device.preferences.plan = stage_2_request.preferences.plan;
    on_device.problem.skips_check =
        request->problem.skips_check || stage_2_request.problem.skips_check;
    return open_and_arm(&on_device, why);
}

/* The factor comes with the prime 251, early in the stage. So any later error in the product loses
 * it. */
static ending run_stage_2(const char *plan, stage2_method method, bool skips_check,
                          device_fault fault) {
    run_options options = faulty_options();
    options.open_engine = open_for_stage_2;
    stage_2_request =
        (engine_request){.problem.skips_check = skips_check, .preferences.plan = plan};
    asked = (pminus1_input){.factoring = {.b1 = 200, .b2 = 1500}};
    expect_fault(fault);
    const found_factors result = finish_pminus1(2297, options, method);
    return (ending){strcmp(result.factors, "5765471") == 0, result.history};
}

static void no_fault_in_stage_2_loses_a_factor(void **state) {
    const char *const plans[] = {"portable:8x1:4.1.2x2:2.1.4x1",
                                 "ntt-portable:8x1:3.1.2x2:2.1.4x1"};
    const uint32_t faults = is_thorough() ? 250 : 12;
    tally tallies[FAULT_SITES] = {{0}};
    for (size_t i = 0; i < (is_thorough() ? 4 : 2); i++) {
        const stage2_method method = i % 2 ? METHOD_POLYNOMIAL : METHOD_PAIRING;
        assert_true(run_stage_2(plans[i / 2], method, false, NO_FAULT).is_right);
        const uint32_t launches = planter_record().launches;
        for (uint32_t turn = 0, within = 0; within < faults; turn++) {
            const fault_site site = turn % FAULT_SITES;
            if (!has_site(PLAN_PORTABLE, site) || site == IN_SHIFT) continue;
            const device_fault fault = random_fault(PLAN_PORTABLE, site, launches);
            const ending e = run_stage_2(plans[i / 2], method, false, fault);
            if (e.is_right && !planter_record().has_struck) continue;
            count_ending(&tallies[site], e);
            within += site < IN_BUFFER;
            if (!is_thorough() || e.history.errors[ERROR_WRONG_SUM] == 0) continue;
            tallies[site].unchecked++;
            tallies[site].wrong_unchecked +=
                !run_stage_2(plans[i / 2], method, true, fault).is_right;
        }
    }
    assert_true(print_tallies(tallies).by_exact_check > 0);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        IN_SCRATCH_FOLDER(no_fault_changes_a_residue_though_many_would_without_the_check),
        IN_SCRATCH_FOLDER(a_flip_in_any_buffer_after_any_launch_changes_no_residue),
        IN_SCRATCH_FOLDER(a_fault_while_the_engine_starts_costs_neither_the_run_nor_the_plan),
        IN_SCRATCH_FOLDER(no_fault_in_stage_2_loses_a_factor),
    };
    planter_use_own_cache();
    mpz_init(watched.value);
    faults_for_each = is_thorough() ? 1000 : 40;
    if (argc == 4) {
        subjects[0] = (subject){argv[1], (uint32_t)strtoul(argv[2], NULL, 10), true};
        subject_count = 1;
        faults_for_each = (uint32_t)strtoul(argv[3], NULL, 10);
        cmocka_set_test_filter("no_fault_changes_a_residue*");
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
