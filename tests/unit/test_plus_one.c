/* The transforms modulo 2^p + 1, beside GMP's own division. */
#include "support.h"

#include "engine/arithmetic/lengths.h"
#include "engine/device/check_field.h"
#include "engine/plan/plan.h"
#include "engine/setup/setup.h"

static void reducing_agrees_with_division(void **state) {
    AUTO_INTEGER(x);
    AUTO_INTEGER(number);
    AUTO_INTEGER(quotient);
    AUTO_INTEGER(rest);
    for (uint32_t p = 2; p < 200; p += 1 + p / 8) {
        const modulus m = {p, true};
        modulus_value(number, m);
        for (int near = -3; near < 40; near++) {
            residue_random(x, (modulus){3 * p, true}, random_bits());
            if (near < 4) mpz_mul_si(x, number, near);
            integer_add(x, (int)random_below(3) - 1);
            mpz_fdiv_qr(quotient, rest, x, number);
            assert_int_equal(residue_divide(x, m), integer_mod_q(quotient));
            auto_bytes stored = residue_to_bytes(x, m);
            assert_true(residue_from_bytes(x, stored.data, m) && mpz_cmp(x, rest) == 0);
        }
    }
}

/* A length of 2^26 has none for F30, and an engine then takes the next. */
static void the_exact_check_has_a_prime_for_fermat_numbers_and_others(void **state) {
    for (int i = 10; i < 200; i++) {
        const modulus m = {i <= 30 ? 1u << i : (1001 + 2 * random_below(500)) << random_below(19),
                           true};
        for (const arithmetic *const *numbers = ARITHMETICS; *numbers; numbers++) {
            const uint32_t words = length_for(*numbers, m.exponent);
            if (!words || words == 1 << 26) continue;
            const check_field f = check_field_of(m, words, wide_prime_for(m, words));
            assert_true(f.prime > CHECK_PRIME);
            assert_int_equal(
                in_field(f, field_power(f, 2, m.exponent) * field_power(f, f.step, words)),
                f.prime - 1);
        }
    }
}

static void two_to_the_p_is_minus_one(engine *e) {
    AUTO_INTEGER(value);
    AUTO_INTEGER(found);
    mpz_setbit(value, e->modulus.exponent);
    e->ops->load(e, 0, value);
    e->ops->load(e, 1, MPZ_OF(1));
    e->ops->multiply(e, 1, 0);
    assert_int_equal(engine_fetch(e, 1, found).cause, ENGINE_FINE);
    assert_true(mpz_cmp(found, value) == 0);
    e->ops->square(e, 0, 1);
    assert_int_equal(engine_fetch(e, 0, found).cause, ENGINE_FINE);
    assert_true(mpz_cmp_ui(found, 1) == 0);
}

/* The exponent is a multiple of the length, then odd, and then a multiple of its half. */
static void check_plan(const char *text) {
    device_plan plan;
    failure why;
    assert_succeeds(plan_parse(text, &plan, &why), why);
    const uint32_t words = plan_length(&plan);
    const uint32_t whole = words * ((uint32_t)plan.numbers->max_bits_per_word(words) - 1);
    const uint32_t exponents[] = {whole, whole + 1, whole + words / 2};
    for (size_t i = 0; i < (is_thorough() ? COUNT_OF(exponents) : 1); i++) {
        engine *e = engine_open(&(engine_request){.problem.modulus = {exponents[i], true},
                                                  .preferences = {.plan = text, .strict = true}},
                                &why);
        assert_succeeds(e, why);
        two_to_the_p_is_minus_one(e);
        run_random_operations(e, 30);
    }
}

static void every_form_agrees_with_gmp(void **state) {
    check_plan("resident:8x1:4.1.2x4i:7.1.4x1");
    check_plan("pipelined:8x1:3.1.2x2:2.2.2x2:2.1.2x1");
    check_plan("ntt-fused:32x1:6.2.2x2:2.2.2x1");
}

static void every_first_radix_agrees_with_gmp(void **state) {
    static const char *const OTHERS[] = {/* an odd count of rows leaves one its own mirror */
                                         "portable:32x1:3.1.3x8:4.2.2x8:4.8.8x1",
                                         "pipelined:32x1:3.1.3x8:3.1.5x8:4.8.8x1",
                                         "fused:64x1:2.2.2x8w:4.2.2x1w",
                                         "resident:4x1:3.1.2x2:2.1.4x1",
                                         "hybrid61-fused:32x1:8.2.2x2:2.2.2x1",
                                         "hybrid92-portable:32x1:16.1.2x2:2.2.2x1",
                                         "ntt-portable:32x1:3.2.2x2:4.2.2x2:2.1.2x1"};
    static const unsigned FFT_RADICES[] = {2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20};
    static const unsigned NTT_RADICES[] = {2, 3, 4, 7, 8, 12, 16};
    if (!is_thorough()) skip();
    for (size_t i = 0; i < COUNT_OF(FFT_RADICES); i++)
        check_plan(label_of("portable:32x1:%u.2.2x2i:4.2.2x1", FFT_RADICES[i]).text);
    for (size_t i = 0; i < COUNT_OF(NTT_RADICES); i++)
        check_plan(label_of("ntt-portable:32x1:%u.2.2x2:2.2.2x1", NTT_RADICES[i]).text);
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++) check_plan(OTHERS[i]);
}

int main(void) {
    putenv("POCL_MAX_PTHREAD_COUNT=4"); /* a group that waits needs a thread of its own */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reducing_agrees_with_division),
        cmocka_unit_test(the_exact_check_has_a_prime_for_fermat_numbers_and_others),
        cmocka_unit_test(every_form_agrees_with_gmp),
        cmocka_unit_test(every_first_radix_agrees_with_gmp)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
