/* Batches on every arithmetic and form, against GMP. */
#include "support.h"

#include "engine/arithmetic/lengths.h"
#include "engine/batch.h"
#include "engine/setup/setup.h"

static engine *open_batch(uint32_t p, uint32_t members, const char *plan) {
    failure why;
    const engine_request request = {.problem = {.modulus = mersenne_number(p),
                                                .slots = BATCH_SLOTS,
                                                .members = members,
                                                .terms = FORMULA_TERMS},
                                    .preferences = {.plan = plan, .strict = true}};
    engine *e = engine_open(&request, &why);
    assert_succeeds(e, why);
    assert_mentions(e->about.plan.text, plan);
    return e;
}

/* Teams straddle the members, and the last group has some to spare. */
static void the_portable_form_agrees_with_gmp(void **state) {
    run_random_formulas(open_batch(1061, 5, "portable"), 100);
    run_random_formulas(open_batch(1061, 1, "portable"), 30);
    run_random_formulas(open_batch(1920, 3, "ntt-portable"), 100);
}

static void the_fused_form_agrees_with_gmp_with_one_band_and_with_many(void **state) {
    run_random_formulas(open_batch(2203, 3, "fused:32x1:4.1.4x4:2.1.2x8"), 60);
    run_random_formulas(open_batch(5003, 3, "fused:16x1:2.2.2x2:4.2.2x2"), 60);
    if (is_thorough())
        run_random_formulas(open_batch(7003, 3, "ntt-fused:32x1:2.2.2x4:4.2.2x2"), 60);
}

static void a_third_axis_agrees_with_gmp(void **state) {
    run_random_formulas(open_batch(7993, 2, "portable:8x1:3.1.2x2:2.2.2x2:2.1.2x2"), 40);
}

static void tiles_in_parts_and_interleaved_rows_agree_with_gmp(void **state) {
    run_random_formulas(open_batch(5003, 3, "portable:16x1:2.2.2x2/2i:4.2.2x2/2"), 40);
    if (is_thorough())
        run_random_formulas(open_batch(7003, 3, "ntt-portable:32x1:2.2.2x4/3:4.2.2x2/2"), 40);
}

static void the_hybrids_agree_with_gmp(void **state) {
    run_random_formulas(open_batch(3001, 3, "hybrid92-portable"), 40);
    if (is_thorough()) run_random_formulas(open_batch(2203, 3, "hybrid61-portable"), 40);
}

/* A doubled square is the largest formula. */
static void the_headroom_suffices_at_the_end_of_a_length(void **state) {
    const arithmetic *numbers = &FFT_ARITHMETIC;
    const double bits = numbers->max_bits_per_word(64) - numbers->headroom_bits(FORMULA_TERMS);
    auto_engine *e = open_batch((uint32_t)(64 * bits), 8, "portable");
    assert_int_equal(e->about.length, 64);
    AUTO_INTEGER(start);
    residue_random(start, e->modulus, random_bits());
    batch_load_all(e, 0, start);
    for (int i = 0; i < 2000; i++) BATCH_COMPUTE(e, twice_product(0, 0, 0));
    const engine_report report = e->ops->wait(e);
    assert_int_equal(report.cause, ENGINE_FINE);
    assert_true(report.roundoff > 0.1);
}

int main(void) {
    putenv("POCL_MAX_PTHREAD_COUNT=4"); /* a group that waits needs a thread of its own */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_portable_form_agrees_with_gmp),
        cmocka_unit_test(the_fused_form_agrees_with_gmp_with_one_band_and_with_many),
        cmocka_unit_test(a_third_axis_agrees_with_gmp),
        cmocka_unit_test(tiles_in_parts_and_interleaved_rows_agree_with_gmp),
        cmocka_unit_test(the_hybrids_agree_with_gmp),
        cmocka_unit_test(the_headroom_suffices_at_the_end_of_a_length)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
