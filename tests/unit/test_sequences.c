/* The number theory on the GMP engine, against the definitions and published vectors. */
#include "support.h"

#include "engine/modulus.h"
#include "faulty_engine.h"
#include "mersenne/exponent.h"
#include "mersenne/gerbicz.h"
#include "mersenne/proof_spans.h"

#include <string.h>

static bool is_mersenne_exponent(uint32_t p) {
    static const uint32_t KNOWN[] = {2, 3, 5, 7, 13, 17, 19, 31, 61, 89, 107, 127, 521, 607, 1279};
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++) {
        if (KNOWN[i] == p) return true;
    }
    return false;
}

static void every_small_prime_gets_the_right_verdict_and_residue(void **state) {
    mpz_t expected, mersenne, power, three;
    mpz_inits(expected, mersenne, power, NULL);
    mpz_init_set_ui(three, 3);
    for (uint32_t p = 2; p < (is_brief() ? 130 : 1400); p++) {
        if (prime_at_or_below(p) != p) continue;
        const verdict ll = finish(&LL_JOB, p, faulty_options()).verdict;
        const verdict prp = finish(&PRP_JOB, p, faulty_options()).verdict;
        assert_int_equal(ll.is_prime, is_mersenne_exponent(p));
        assert_int_equal(prp.is_prime, is_mersenne_exponent(p));
        if (ll.is_prime) continue;
        value_by_definition(expected, &LL_JOB, p, p - 2);
        assert_int_equal(ll.res64, mpz_getlimbn(expected, 0));
        modulus_value(mersenne, mersenne_number(p));
        mpz_sub_ui(power, mersenne, 1);
        mpz_powm(expected, three, power, mersenne);
        assert_int_equal(prp.res64, mpz_getlimbn(expected, 0));
    }
    mpz_clears(expected, mersenne, power, three, NULL);
}

static void the_shift_changes_nothing_but_the_shift_count(void **state) {
    const uint32_t shifts[] = {0, 1, 64, 1000, 2206};
    run_options options = faulty_options();
    for (size_t i = 0; i < COUNT_OF(shifts); i++) {
        options.shift = shifts[i];
        const test_result result = finish(&LL_JOB, 2207, options);
        assert_int_equal(result.verdict.res64, 0x63568B25888D993A);
        assert_int_equal(2 * result.shift % 2207, shifts[i]); /* p - 2 doublings are one halving */
    }
}

static void all_ones_means_zero(void **state) {
    uint8_t ones[] = {0xff, 0x1f};
    mpz_t x;
    mpz_init_set_ui(x, 7);
    assert_true(residue_from_bytes(x, ones, mersenne_number(13)));
    assert_int_equal(mpz_sgn(x), 0);
    ones[1] = 0x20;
    assert_false(residue_from_bytes(x, ones, mersenne_number(13)));
    mpz_clear(x);
}

static void proofs_match_the_published_vectors(void **state) {
    const uint32_t points[] = {0, 276, 552, 828, 1104, 1380, 1656, 1932, 2207};
    for (uint32_t i = 0; i < COUNT_OF(points); i++)
        assert_int_equal(proof_point(2207, 3, i), points[i]);
    run_options options = faulty_options();
    options.proof_power = 3;
    assert_string_equal(finish(&PRP_JOB, 2207, options).verdict.digest.text,
                        "f9c89607b880ca96602d0b12f2232603");
    options.proof_power = 6;
    assert_string_equal(finish(&PRP_JOB, 4099, options).verdict.digest.text,
                        "15a23d9e5e82a7d0011dcb20055cc472");
}

static void the_proof_power_follows_the_exponent(void **state) {
    assert_int_equal(proof_usual_power(15000017), 9);
    assert_int_equal(proof_usual_power(136279841), 10);
    assert_int_equal(proof_usual_power(332192831), 11);
}

static void cofactors_and_certificates_match_the_published_vectors(void **state) {
    const run_options options = faulty_options();
    given = (assignment){.factors = "1485761479"};
    verdict v = finish(&PRP_JOB, 1063, options).verdict;
    assert_true(v.is_prime);
    assert_int_equal(v.res64, 0xE60E3BC81A3768F9);
    given = (assignment){.factors = "123593"};
    assert_false(finish(&PRP_JOB, 2207, options).verdict.is_prime);

    const uint8_t three[(2207 + 7) / 8] = {3};
    failure why;
    assert_succeeds(file_replace_unsynced("M2207.cert", (bytes_view){three, sizeof three}, &why),
                    why);
    given = (assignment){.terms = {1000}};
    assert_string_equal(finish(&CERT_JOB, 2207, options).verdict.digest.text,
                        "35494fa31f36d564d440441ceadb08486110708e87ad61421d46c5760a99db30");
}

static void gerbicz_checks_come_more_often_after_an_error(void **state) {
    test_state s = {.block = 1000};
    assert_int_equal(gerbicz_interval(&s), 1000000);
    s.history.errors[ERROR_CHECK] = 1;
    assert_int_equal(gerbicz_interval(&s), 500000);
}

static void a_stretch_runs_on_to_the_end_of_a_block_only_if_that_is_near(void **state) {
    engine e = {.squaring_seconds = 0.1 / 800.5};
    assert_int_equal(cursor_stretch(&(cursor){.sequence = &PRP_SEQUENCE, .engine = &e}), 800);
    assert_int_equal(
        cursor_stretch(&(cursor){.sequence = &PRP_SEQUENCE, .engine = &e, .block = 1000}), 1000);
    assert_int_equal(cursor_stretch(&(cursor){
                         .sequence = &PRP_SEQUENCE, .engine = &e, .block = 1000, .iteration = 200}),
                     800);
    assert_int_equal(cursor_stretch(&(cursor){
                         .sequence = &PRP_SEQUENCE, .engine = &e, .block = 1000, .iteration = 300}),
                     800);
    e.squaring_seconds = 3;
    assert_int_equal(
        cursor_stretch(&(cursor){.sequence = &PRP_SEQUENCE, .engine = &e, .block = 1000}), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCRATCH_FOLDER(every_small_prime_gets_the_right_verdict_and_residue),
        IN_SCRATCH_FOLDER(the_shift_changes_nothing_but_the_shift_count),
        cmocka_unit_test(all_ones_means_zero),
        IN_SCRATCH_FOLDER(proofs_match_the_published_vectors),
        cmocka_unit_test(the_proof_power_follows_the_exponent),
        IN_SCRATCH_FOLDER(cofactors_and_certificates_match_the_published_vectors),
        cmocka_unit_test(gerbicz_checks_come_more_often_after_an_error),
        cmocka_unit_test(a_stretch_runs_on_to_the_end_of_a_block_only_if_that_is_near),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
