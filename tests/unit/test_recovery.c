/* Whole tests with injected faults: each ends with the right residue, or with a clear error. */
#include "support.h"

#include "engine/modulus.h"
#include "faulty_engine.h"
#include "mersenne/cursor.h"
#include "mersenne/store/checkpoints.h"

#include <stdlib.h>
#include <string.h>

enum { P = 2207, PRIME_P = 2203, JACOBI_TRIALS = 60 };
enum { RUN_AGAIN = (PRIME_P - 1) / 2 - 3 }; /* the host does the last three steps */
static const uint64_t LL_RESIDUE = 0x63568B25888D993A, PRP_RESIDUE = 0x62A1EBB367C0069A;

static const job_kind TWIN_LL_JOB = {
    .name = "LL", .sequence = &TWIN_LL_SEQUENCE, .file_prefix = "ll"};

static uint32_t error_code_of(const job_kind *kind, const test_history *history) {
    job_result result = {.answer = json_object()};
    result_put_run(&result, 0, history, kind == &LL_JOB ? JACOBI_CHECK : GERBICZ_CHECK);
    const uint32_t code = (uint32_t)strtoul(json_text_in(result.answer, "error-code"), NULL, 16);
    result_free(&result);
    return code;
}

static size_t count_checkpoints(void) {
    listing files;
    failure why;
    assert_succeeds(folder_list(modulus_folder(mersenne_number(P)).text, "", ".ckpt", &files, &why),
                    why);
    const size_t count = files.count;
    listing_free(&files);
    return count;
}

static void noticed_faults_are_rolled_back_and_counted(void **state) {
    const struct {
        fault_effect effect;
        engine_cause cause;
        uint32_t error_code;
    } cases[] = {{ZERO, ENGINE_FINE, 0x4000},
                 {REPORT, ENGINE_ROUNDOFF, 0x100},
                 {REPORT, ENGINE_OVERFLOW, 0x100},
                 {REPORT, ENGINE_INVALID_DATA, 0x10000},
                 {REPORT, ENGINE_BAD_TRANSFER, 0x10000},
                 {REPORT, ENGINE_WRONG_SUM, 0x10},
                 {REPORT, ENGINE_WAIT_EXPIRED, 0}};
    const uint32_t places[] = {1, 199, 200, 201, 1102, 2100, P - 4, P - 3};
    const size_t step = is_brief() ? 5 : 1; /* which still meets every case and every place */
    for (size_t i = 0; i < COUNT_OF(cases) * COUNT_OF(places); i += step) {
        for (int is_prp = 0; is_prp < 2; is_prp++) {
            const job_kind *kind = is_prp ? &PRP_JOB : &LL_JOB;
            const size_t c = i % COUNT_OF(cases);
            planned = (fault_plan){AT_SQUARING, cases[c].effect, cases[c].cause,
                                   places[i / COUNT_OF(cases)]};
            const test_result result = finish(kind, P, faulty_options());
            assert_int_equal(planned.strikes, 1);
            assert_true(planned.openings > 1); /* the fault may have been in a table */
            assert_int_equal(result.verdict.res64, kind == &LL_JOB ? LL_RESIDUE : PRP_RESIDUE);
            if (kind == &LL_JOB)
                assert_int_equal(error_code_of(kind, &result.history), cases[c].error_code);
            assert_int_equal(planned.slow_openings, cases[c].cause == ENGINE_WAIT_EXPIRED);
        }
    }
}

static void zero_at_the_very_end_is_no_prime(void **state) {
    for (int i = 0; i < share_of(20); i++) {
        planned = (fault_plan){AT_SQUARING, ZERO, .at = P - 2};
        const test_result result = finish(&LL_JOB, P, faulty_options());
        assert_false(result.verdict.is_prime);
        assert_int_equal(result.verdict.res64, LL_RESIDUE);
    }
}

static void a_prime_is_run_again_and_its_checkpoint_kept(void **state) {
    planned = (fault_plan){0};
    assert_true(finish(&LL_JOB, PRIME_P, faulty_options()).verdict.is_prime);
    assert_int_equal(planned.counts[AT_SQUARING], PRIME_P - 2 + 2 * RUN_AGAIN);
    assert_true(file_exists("cllucas-2203/prime-ll-0000001100.ckpt"));
}

static void another_engine_runs_the_last_stretch_and_may_overrule(void **state) {
    planned = (fault_plan){.other_kind = ENGINE_NTT};
    assert_true(finish(&LL_JOB, PRIME_P, faulty_options()).verdict.is_prime);
    assert_int_equal(planned.last_request.preferences.kind, ENGINE_NTT);

    planned = (fault_plan){AT_SQUARING, FLIP_BIT, .at = PRIME_P + RUN_AGAIN + 100,
                           .other_kind = ENGINE_NTT};
    const test_result result = finish(&LL_JOB, PRIME_P, faulty_options());
    assert_true(result.verdict.is_prime);
    assert_int_equal(result.history.errors[ERROR_CHECK], 1);
    assert_int_equal(planned.openings, 4);
}

static void a_prime_is_still_run_again_if_the_other_engine_does_not_fit(void **state) {
    planned =
        (fault_plan){.other_kind = ENGINE_NTT, .other_failure = &(failure){BLAME_JOB, "too large"}};
    assert_true(finish(&LL_JOB, PRIME_P, faulty_options()).verdict.is_prime);
    assert_int_equal(planned.counts[AT_SQUARING], PRIME_P - 2 + 2 * RUN_AGAIN);
}

static void another_engine_that_miscomputes_leaves_no_result(void **state) {
    const run_options options = faulty_options();
    test_result result;
    failure why;
    planned =
        (fault_plan){.other_kind = ENGINE_NTT, .other_failure = &(failure){BLAME_DEVICE, "wrong"}};
    assert_int_equal(run_faulty(&LL_JOB, PRIME_P, &options, &result, &why), RUN_FAILED);
    assert_mentions(why.text, "cannot be trusted");
}

/* From the last step on, the engine makes every value zero and says that all is well. */
static void an_engine_that_gives_only_zeros_confirms_nothing(void **state) {
    const run_options options = faulty_options();
    test_result result;
    failure why;
    planned = (fault_plan){AT_SQUARING, ZERO, .at = P - 2, .period = 1, .other_kind = ENGINE_NTT};
    assert_int_equal(run_faulty(&LL_JOB, P, &options, &result, &why), RUN_FAILED);
}

/* The first error and its retry are alike in size and place, but not in their data. */
static void roundoff_counts_as_repeatable_only_if_it_is_the_same(void **state) {
    planned = (fault_plan){
        AT_SQUARING, REPORT, ENGINE_ROUNDOFF, 500, 1, .cured_by_length = true, .is_erratic = true};
    const test_result result = finish(&LL_JOB, P, faulty_options());
    assert_int_equal(result.verdict.res64, LL_RESIDUE);
    assert_int_equal(error_code_of(&LL_JOB, &result.history), 0x00000300);
}

static void a_wrong_sum_that_comes_again_alike_is_roundoff(void **state) {
    planned = (fault_plan){AT_SQUARING, REPORT, ENGINE_WRONG_SUM, 500, 1, .cured_by_length = true};
    const test_result result = finish(&LL_JOB, P, faulty_options());
    assert_int_equal(result.verdict.res64, LL_RESIDUE);
    assert_true(planned.last_request.ruled_out.least_length > 0);
    assert_int_equal(error_code_of(&LL_JOB, &result.history), 0x02000200);
}

static void wrong_sums_that_differ_are_the_hardware_however_many(void **state) {
    planned = (fault_plan){AT_SQUARING, REPORT, ENGINE_WRONG_SUM, 500, 700, .is_erratic = true};
    const test_result result = finish(&LL_JOB, P, faulty_options());
    assert_int_equal(result.verdict.res64, LL_RESIDUE);
    assert_int_equal(planned.last_request.ruled_out.least_length, 0);
    assert_in_range(planned.strikes, 3, 15);
    assert_int_equal(error_code_of(&LL_JOB, &result.history), planned.strikes << 4);
}

static void the_fast_plan_is_tried_again_after_an_expired_wait(void **state) {
    planned = (fault_plan){AT_SQUARING, REPORT, ENGINE_WAIT_EXPIRED, .at = 100};
    assert_int_equal(finish(&LL_JOB, P, faulty_options()).verdict.res64, LL_RESIDUE);
    assert_int_equal(planned.slow_openings, 1);
    assert_false(planned.last_request.ruled_out.never_wait);
    assert_int_equal(planned.openings, 3);
}

/* Every product from the first of the proof on is wrong. */
static void a_failing_device_does_not_cost_the_proof(void **state) {
    run_options options = faulty_options();
    options.proof_power = 0;
    planned = (fault_plan){0};
    finish(&PRP_JOB, P, options);
    planned =
        (fault_plan){AT_MULTIPLY, FLIP_BIT, .at = planned.counts[AT_MULTIPLY] + 1, .period = 1};
    options.proof_power = 3;
    test_result result;
    failure why;
    assert_int_equal(run_faulty(&PRP_JOB, P, &options, &result, &why), RUN_FAILED);
    planned = (fault_plan){0};
    assert_string_equal(finish(&PRP_JOB, P, faulty_options()).verdict.digest.text,
                        "f9c89607b880ca96602d0b12f2232603");
}

static void a_late_fault_costs_one_interval(void **state) {
    planned = (fault_plan){AT_SQUARING, REPORT, ENGINE_ROUNDOFF, .at = P * 95 / 100};
    finish(&LL_JOB, P, faulty_options());
    assert_in_range(planned.counts[AT_SQUARING], P, P + 2 * faulty_options().save_every);
}

static void repeated_roundoff_moves_to_a_longer_length_for_good(void **state) {
    run_options options = faulty_options();
    test_result result;
    failure why;
    planned = (fault_plan){AT_SQUARING, REPORT, ENGINE_ROUNDOFF, 500, 1, .cured_by_length = true};
    options.stop_after = 1000;
    assert_int_equal(run_faulty(&LL_JOB, P, &options, &result, &why), RUN_STOPPED);
    const uint32_t longer = planned.last_request.ruled_out.least_length;
    assert_true(longer > 0);

    planned = (fault_plan){0};
    result = finish(&LL_JOB, P, faulty_options());
    assert_int_equal(planned.last_request.ruled_out.least_length, longer);
    assert_int_equal(result.verdict.res64, LL_RESIDUE);
    assert_int_equal(error_code_of(&LL_JOB, &result.history), 0x02000200);
}

static void endless_faults_end_in_an_error_with_the_checkpoints_kept(void **state) {
    const fault_plan cases[] = {{AT_SQUARING, ZERO, ENGINE_FINE, 700, 1},
                                {AT_SQUARING, REPORT, ENGINE_INVALID_DATA, 700, 1},
                                {AT_SQUARING, REPORT, ENGINE_ROUNDOFF, 700, 1},
                                {AT_SQUARING, REPORT, ENGINE_LOST, 700, 0},
                                {AT_MULTIPLY, FLIP_BIT, ENGINE_FINE, 20, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const job_kind *kind = cases[i].place == AT_MULTIPLY ? &PRP_JOB : &LL_JOB;
        const run_options options = faulty_options();
        test_result result;
        failure why;
        planned = cases[i];
        assert_int_equal(run_faulty(kind, P, &options, &result, &why), RUN_FAILED);
        assert_mentions(why.text, "checkpoints are kept");
        assert_true(count_checkpoints() >= 1);
        planned = (fault_plan){0};
        assert_int_equal(finish(kind, P, options).verdict.res64,
                         kind == &LL_JOB ? LL_RESIDUE : PRP_RESIDUE);
    }
}

/* Makes a value that passes the Jacobi check now, and fails it from the next iteration on. */
static void plant_false_pass(const claim *c, uint32_t iteration) {
    test_state s, next;
    failure why;
    state_init(&s);
    state_init(&next);
    sequence_start(&s, &LL_SEQUENCE, mersenne_number(P), NULL, &why);
    value_by_definition(s.residues[VALUE], &LL_JOB, P, s.iteration = iteration / 2);
    assert_succeeds(checkpoints_save(c, &s, true, NULL, &why), why);
    s.iteration = iteration;
    do {
        residue_random(s.residues[VALUE], mersenne_number(P), random_bits());
        state_copy(&next, &s);
        mpz_mul(next.residues[VALUE], s.residues[VALUE], s.residues[VALUE]);
        residue_add(next.residues[VALUE], -2, mersenne_number(P));
    } while (!LL_SEQUENCE.check_on_host(&s) || LL_SEQUENCE.check_on_host(&next));
    assert_succeeds(checkpoints_save(c, &s, true, NULL, &why), why);
    state_clear(&s);
    state_clear(&next);
}

static void a_retry_that_fails_again_goes_back_further(void **state) {
    failure why;
    claim c = claim_of(&LL_JOB, mersenne_number(P));
    assert_int_equal(claim_try(&c, &why), LOCK_TAKEN);
    plant_false_pass(&c, 1000);
    claim_release(&c);
    planned = (fault_plan){0};
    run_options options = faulty_options();
    const test_result result = finish(&LL_JOB, P, options);
    assert_int_equal(result.verdict.res64, LL_RESIDUE);
    assert_int_equal(result.history.errors[ERROR_CHECK], 2);
}

static void the_jacobi_check_catches_half_of_all_flipped_bits(void **state) {
    if (is_brief()) skip(); /* a proportion needs all the trials */
    unsigned caught = 0;
    run_options options = faulty_options();
    options.save_every = 0;
    for (int i = 0; i < JACOBI_TRIALS; i++) {
        planned = (fault_plan){AT_SQUARING, FLIP_BIT, .at = 1 + random_below(P - 2)};
        const test_result result = finish(&LL_JOB, P, options);
        const bool was_caught = history_error_count(&result.history) > 0;
        assert_int_equal(result.verdict.res64 == LL_RESIDUE, was_caught);
        assert_false(result.verdict.is_prime);
        caught += was_caught;
    }
    print_message("%u of %d flips were caught\n", caught, JACOBI_TRIALS);
    assert_true(caught >= JACOBI_TRIALS / 4);
}

static void no_fault_changes_a_twin_result(void **state) {
    const fault_place places[] = {AT_SQUARING, AT_SQUARING, AT_LOAD, AT_COLLECT};
    run_options options = faulty_options();
    options.save_every = 700;
    planned = (fault_plan){0};
    assert_int_equal(
        history_error_count((test_history[]){finish(&TWIN_LL_JOB, P, options).history}), 0);
    const fault_plan clean = planned;
    assert_int_equal(clean.counts[AT_SQUARING], 2 * (P - 2));
    for (int i = 0; i < share_of(1000); i++) {
        const fault_place place = places[i % COUNT_OF(places)];
        planned = (fault_plan){place, (fault_effect)random_below(REPORT),
                               .at = 1 + random_below(clean.counts[place])};
        const test_result result = finish(&TWIN_LL_JOB, P, options);
        assert_int_equal(planned.strikes, 1);
        assert_int_equal(result.verdict.res64, LL_RESIDUE);
        assert_int_equal(result.history.errors[ERROR_DISAGREEMENT], 1);
    }
}

static void no_fault_changes_a_prp_result_or_its_proof(void **state) {
    run_options options = faulty_options();
    options.proof_power = 3;
    options.save_every = 500;
    planned = (fault_plan){0};
    finish(&PRP_JOB, P, options);
    const fault_plan clean = planned;
    for (int i = 0; i < share_of(1000); i++) {
        const fault_place place = (fault_place)(i % AT_STORE); /* the rest are P-1's */
        planned = (fault_plan){place, (fault_effect)random_below(REPORT),
                               .at = 1 + random_below(clean.counts[place])};
        const test_result result = finish(&PRP_JOB, P, options);
        assert_int_equal(planned.strikes, 1);
        assert_int_equal(result.verdict.res64, PRP_RESIDUE);
        assert_string_equal(result.verdict.digest.text, "f9c89607b880ca96602d0b12f2232603");
    }
}

static void each_of_the_last_prp_iterations_is_checked(void **state) {
    run_options options = faulty_options();
    options.proof_power = 0;
    for (uint32_t at = P - (uint32_t)share_of(60); at <= P; at++) {
        planned = (fault_plan){AT_SQUARING, FLIP_BIT, .at = at};
        const test_result result = finish(&PRP_JOB, P, options);
        assert_int_equal(result.verdict.res64, PRP_RESIDUE);
        assert_int_equal(error_code_of(&PRP_JOB, &result.history), 0x100000);
        assert_int_equal(planned.openings, 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCRATCH_FOLDER(noticed_faults_are_rolled_back_and_counted),
        IN_SCRATCH_FOLDER(zero_at_the_very_end_is_no_prime),
        IN_SCRATCH_FOLDER(a_prime_is_run_again_and_its_checkpoint_kept),
        IN_SCRATCH_FOLDER(another_engine_runs_the_last_stretch_and_may_overrule),
        IN_SCRATCH_FOLDER(a_prime_is_still_run_again_if_the_other_engine_does_not_fit),
        IN_SCRATCH_FOLDER(another_engine_that_miscomputes_leaves_no_result),
        IN_SCRATCH_FOLDER(an_engine_that_gives_only_zeros_confirms_nothing),
        IN_SCRATCH_FOLDER(roundoff_counts_as_repeatable_only_if_it_is_the_same),
        IN_SCRATCH_FOLDER(a_wrong_sum_that_comes_again_alike_is_roundoff),
        IN_SCRATCH_FOLDER(wrong_sums_that_differ_are_the_hardware_however_many),
        IN_SCRATCH_FOLDER(the_fast_plan_is_tried_again_after_an_expired_wait),
        IN_SCRATCH_FOLDER(a_failing_device_does_not_cost_the_proof),
        IN_SCRATCH_FOLDER(a_late_fault_costs_one_interval),
        IN_SCRATCH_FOLDER(repeated_roundoff_moves_to_a_longer_length_for_good),
        IN_SCRATCH_FOLDER(endless_faults_end_in_an_error_with_the_checkpoints_kept),
        IN_SCRATCH_FOLDER(a_retry_that_fails_again_goes_back_further),
        IN_SCRATCH_FOLDER(the_jacobi_check_catches_half_of_all_flipped_bits),
        IN_SCRATCH_FOLDER(no_fault_changes_a_twin_result),
        IN_SCRATCH_FOLDER(no_fault_changes_a_prp_result_or_its_proof),
        IN_SCRATCH_FOLDER(each_of_the_last_prp_iterations_is_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
