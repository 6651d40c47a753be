/* The host's part of the exact check. Stand-ins for two of GMP's calls can flip a bit. */
#include "support.h"

#include "engine/arithmetic/lengths.h"
#include "engine/device/ledger.h"
#include "engine/device/words.h"
#include "engine/gmp_engine.h"
#include "engine/modulus.h"
#include "engine/oracle.h"
#include "engine/setup/setup.h"
#include "faulty_engine.h"
#include "mersenne/exponent.h"

#include <dlfcn.h>
#include <string.h>

#define REAL(name) ((__typeof__(mpz_##name) *)dlsym(RTLD_NEXT, "__gmpz_" #name))

enum { P = 2207 };
static const uint64_t LL_RESIDUE = 0x63568B25888D993A;

/* Counted down to the call whose result is spoilt. */
static int products_left, shifts_left;

static void spoil(mpz_ptr x, int *left) {
    if (*left > 0 && --*left == 0) mpz_combit(x, random_below(P));
}

void mpz_mul(mpz_ptr result, mpz_srcptr a, mpz_srcptr b) {
    REAL(mul)(result, a, b);
    spoil(result, &products_left);
}

void mpz_mul_2exp(mpz_ptr result, mpz_srcptr x, mp_bitcnt_t bits) {
    REAL(mul_2exp)(result, x, bits);
    spoil(result, &shifts_left);
}

static run_options on_gmp(void) {
    run_options options = faulty_options();
    options.open_engine = engine_open;
    options.engine.preferences.kind = ENGINE_GMP;
    options.report_every = 0;
    return options;
}

static void a_wrong_product_on_gmp_is_rolled_back(void **state) {
    for (int i = 0; i < 50; i++) {
        products_left = 1 + (int)random_below(P - 2);
        const test_result result = finish(&LL_JOB, P, on_gmp());
        assert_int_equal(result.verdict.res64, LL_RESIDUE);
        assert_int_equal(result.history.errors[ERROR_WRONG_SUM], 1);
    }
}

static void every_kind_of_product_on_gmp_is_checked(void **state) {
    failure why;
    for (int call = 0; call <= 5; call++) {
        engine *e =
            engine_open(&(engine_request){.problem = {.modulus.exponent = P, .slots = LEAST_SLOTS},
                                          .preferences.kind = ENGINE_GMP},
                        &why);
        e->ops->load(e, 0, MPZ_OF(random_bits()));
        e->ops->square(e, 0, 10);
        e->factoring->store(e, 0, 0);
        products_left = call;
        e->ops->square(e, 0, 1);
        e->ops->multiply(e, 0, 0);
        e->factoring->square_and_triple(e, 0, 1, MPZ_OF(1));
        e->factoring->store(e, 1, 0);
        e->factoring->multiply_by_stored(e, 0, 0, 1, 2);
        e->factoring->convolve(
            e, &(convolution){(uint32_t[]){0, 1}, (uint32_t[]){0, 1, 2}, (uint32_t[]){3}, 1, 1});
        assert_int_equal(e->ops->wait(e).cause, call ? ENGINE_WRONG_SUM : ENGINE_FINE);
        engine_close(e);
    }
}

/* The first shift is of the loaded value, and each later one is of a checkpoint's. */
static void a_wrong_shift_to_or_from_a_checkpoint_is_rolled_back(void **state) {
    for (int call = 1; call <= 12; call++) {
        shifts_left = call;
        const test_result result = finish(&LL_JOB, P, on_gmp());
        assert_int_equal(result.verdict.res64, LL_RESIDUE);
        assert_int_equal(result.history.errors[ERROR_WRONG_SUM], 1);
    }
}

static word_layout layout_for(const char *text) {
    device_plan plan;
    failure why;
    assert_succeeds(plan_parse(text, &plan, &why), why);
    return layout_of(&plan,
                     prime_at_or_below(length_max_exponent(plan.numbers, plan_length(&plan)) -
                                       random_below(500)));
}

static void a_wrong_conversion_has_no_sum(void **state) {
    mpz_t value;
    mpz_init(value);
    for (int i = 0; i < 2000; i++) {
        const word_layout layout =
            layout_for(i % 2 ? "portable:8x1:3.1.2x2:2.1.4x1" : "ntt-portable:8x1:3.1.2x2:2.1.4x1");
        const uint32_t size = (uint32_t)layout_register_bytes(layout);
        uint8_t *image = allocate(size, 1);
        residue_random(value, mersenne_number(layout.exponent), random_bits());
        words_from_residue(layout, image, value);
        assert_int_not_equal(words_sum(layout, image, value), NO_SUM);
        image[random_below(size)] ^= (uint8_t)(1 << random_below(7));
        assert_int_equal(words_sum(layout, image, value), NO_SUM);

        words_from_residue(layout, image, value);
        int64_t *carries = (int64_t *)(image + size - layout_carry_bytes(layout));
        for (size_t k = 0; k < layout.height * layout.bands; k++)
            carries[k] = (int64_t)random_bits() >> 24;
        words_to_residue(layout, value, image);
        assert_int_not_equal(words_sum(layout, image, value), NO_SUM);
        mpz_combit(value, random_below(i % 4 < 2 ? 64 : layout.exponent));
        assert_int_equal(words_sum(layout, image, value), NO_SUM);
        free(image);
    }
    mpz_clear(value);
}

/* Two squarings of 0, for which the device gives `sum` three times. */
static bool passes_with(unsigned sum, uint32_t count) {
    ledger *l = ledger_open((word_layout){.exponent = P,
                                          .words = 128,
                                          .field = check_field_of(mersenne_number(P), 128, 0)},
                            0);
    device_sums sums[] = {{sum, sum}, {sum, sum}, {sum, sum}};
    sum_log log = {&(session){0}, ledger_as_reader(l), .sums_per_entry = 1,
                   .pages = {{sums, count}}, .sent = 1};
    balance found;
    ledger_square(l, 0, 2);
    ledger_balance(l, 0, &found);
    sum_log_settle(&log, 1);
    ledger_close(l);
    return !found.mismatch;
}

static void zeros_ones_and_silence_fail_even_where_the_sums_are_0(void **state) {
    assert_true(passes_with(CHECK_PRIME, 3));
    assert_false(passes_with(0, 3));
    assert_false(passes_with(UINT32_MAX, 3));
    assert_false(passes_with(CHECK_PRIME, 2));
}

static engine *open_fft(uint32_t exponent) {
    failure why;
    engine *e = engine_open(
        &(engine_request){.problem.modulus.exponent = exponent, .preferences.kind = ENGINE_FFT},
        &why);
    assert_succeeds(e, why);
    return e;
}

static void a_sum_of_0_raises_no_alarm(void **state) {
    engine *e = open_fft(P);
    mpz_t value;
    mpz_init_set_ui(value, CHECK_PRIME);
    e->ops->load(e, 0, value);
    e->ops->square(e, 0, 1);
    assert_int_equal(engine_fetch(e, 0, value).cause, ENGINE_FINE);
    assert_int_equal(residue_low_bits(value), (uint64_t)CHECK_PRIME * CHECK_PRIME);
    mpz_clear(value);
    engine_close(e);
}

/* Here 2^p = 1 modulo q, so carries leave the digits' sum as it is. */
static void the_exponent_that_is_the_order_of_2_raises_no_alarm(void **state) {
    engine *e = open_fft((CHECK_PRIME - 1) / 2);
    failure why;
    assert_succeeds(oracle_check(oracle_start(e, 20, random_bits()), e, &(engine_report){0}, &why),
                    why);
    engine_close(e);
}

static void a_run_may_outlast_all_the_pages_of_the_log(void **state) {
    failure why;
    engine *e = engine_open(&(engine_request){.problem.modulus.exponent = 2203,
                                              .preferences.plan = "resident:2x1:4.1.2x1:2.1.4x1"},
                            &why);
    assert_succeeds(
        e && oracle_check(oracle_start(e, (SUM_LOG_PAGES + 1) * SUM_LOG_SIZE, random_bits()), e,
                          &(engine_report){0}, &why),
        why);
    engine_close(e);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCRATCH_FOLDER(a_wrong_product_on_gmp_is_rolled_back),
        cmocka_unit_test(every_kind_of_product_on_gmp_is_checked),
        IN_SCRATCH_FOLDER(a_wrong_shift_to_or_from_a_checkpoint_is_rolled_back),
        cmocka_unit_test(a_wrong_conversion_has_no_sum),
        cmocka_unit_test(zeros_ones_and_silence_fail_even_where_the_sums_are_0),
        cmocka_unit_test(a_sum_of_0_raises_no_alarm),
        cmocka_unit_test(the_exponent_that_is_the_order_of_2_raises_no_alarm),
        cmocka_unit_test(a_run_may_outlast_all_the_pages_of_the_log),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
