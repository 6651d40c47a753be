/* The real kernels against GMP, with every radix, and with their stated ranges checked. */
#include "support.h"

#include "engine/arithmetic/lengths.h"
#include "engine/device/start.h"
#include "engine/gmp_engine.h"
#include "engine/oracle.h"
#include "fft/butterflies.h"
#include "mersenne/exponent.h"
#include "opencl/choice.h"

/* Any length will do here, not only those of the table. */
static void check_plan_modulo(const char *text, bool is_plus_one) {
    device_plan plan;
    device_info device;
    failure why;
    print_message("%s\n", text);
    assert_succeeds(plan_parse(text, &plan, &why) && device_find(NULL, true, &device, &why), why);
    plan_limits limits = limits_of(&device, &(engine_request){0});
    limits.checks_ranges = true;
    const uint32_t words = plan_length(&plan);
    const uint32_t exponents[] = {length_max_exponent(plan.numbers, words),
                                  length_min_exponent(words) + 200};
    for (size_t i = 0; i < COUNT_OF(exponents); i++) {
        const engine_request request = {
            .problem.modulus = {prime_at_or_below(exponents[i]), is_plus_one}};
        engine_report report;
        engine *e = device_engine_start(&request, &device, &limits, &plan, &report, &why);
        assert_succeeds(e && oracle_check(oracle_start(e, 10, random_bits()), e, &report, &why),
                        why);
        close_for_next(e);
    }
}

static void check_plan(const char *text) { check_plan_modulo(text, false); }

static void a_twisted_dft_of_8_keeps_to_its_ranges(void **state) {
    check_plan_modulo("ntt-portable:32x1:8.1.2x2:2.1.4x1", true);
}

/* Thoroughly, each in the columns and in the rows. */
static void every_radix_agrees_with_gmp(void **state) {
    for (uint32_t r = is_thorough() ? 2 : 9; r <= MAX_RADIX; r += is_thorough() ? 1 : 4) {
        const uint32_t second = 1 + r % 4, first = MAX_RADIX + 2 - r;
        check_plan(label_of("portable:64x1:%u.%u.2x%u:2.%u.%ux%u", first, second, 1 + r % 2,
                            1 + r % 3, r, 1 + r / 2 % 2)
                       .text);
    }
}

static void three_axes_agree_with_gmp(void **state) {
    check_plan("portable:32x1:3.2.4x4:5.2.3x2:4.1.2x2");
}

static void bands_that_need_two_sums_agree_with_gmp(void **state) {
    check_plan("portable:8x1:2.1.2x1:4.4.4x2:4.2.4x1");
}

/* With the most terms: a length just short of having its carries reduced, and one beyond. */
static void the_largest_sums_stay_exact(void **state) {
    if (!is_thorough()) skip();
    check_plan("portable:512x1:20.8.4x4:6.2.4x8:8.4.4x1");
    check_plan("portable:512x1:20.8.4x4:8.2.4x8:8.4.4x1");
}

static void four_stages_agree_with_gmp(void **state) {
    if (!is_thorough()) skip(); /* the cut tiles have four as well */
    check_plan("portable:32x1:20.2.2x2:2.2.2.2x1");
    check_plan("portable:32x1:3.2.3.2x2:2.3.2.4x1");
}

/* The cut tiles below bring an odd factor with a power of 2. */
static void every_exact_radix_agrees_with_gmp(void **state) {
    check_plan("ntt-portable:32x1:7.1.2x2:2.1.2x1");
    check_plan("ntt-portable:32x1:3.2.2x2:8.1.2x2");
    if (!is_thorough()) return;
    check_plan("hybrid61-portable:32x1:2.1.2x4:16.1.2x1/3");
    check_plan("hybrid92-portable:32x1:8.1.2x2/3:2.1.4x2:2.1.4x1");
    check_plan("ntt-portable:32x1:9.1.2x4:2.1.4x1");
    check_plan("ntt-portable:32x1:11.1.2x2:2.1.2x1");
    check_plan("ntt-portable:32x1:6.1.2x2:2.1.4x2:2.1.2x1");
    check_plan("ntt-portable:32x1:7.4.2.2x2:2.1.2x1");
    check_plan("ntt-portable:32x1:2.1.2x4:16.1.2x1");
}

/* Threads take several turns, some of them with no item in the last, and some with none at all. */
static void cut_tiles_agree_with_gmp(void **state) {
    check_plan(is_thorough() ? "portable:32x1:18.2.2x2/2:4.2.2.2x1/2"
                             : "portable:8x1:5.2.2x2/2:3.2.2.2x1/2");
    check_plan("ntt-portable:8x1:6.2.2x1/3:2.2.2x1/3");
    if (!is_thorough()) return;
    check_plan("ntt-portable:8x1:12.2.2x1/3:4.2.2.2x1/3");
    check_plan("portable:96x1:5.3.4x4/2w:7.5.4x1/2w");
    check_plan("hybrid92-portable:8x1:4.2.2x2/3:4.2.2x2/3");
}

/* The first two have a wide swizzle, in two teams. The second cuts its large parts too. */
static void parts_taken_apart_agree_with_gmp(void **state) {
    check_plan("ntt-portable:32x1:2.1.2x2:2.8.2.2x2/2");
    if (!is_thorough()) return;
    check_plan("ntt-portable:16x1:2.1.2x2:2.8.2.2x2/3");
    check_plan("ntt-portable:8x1:2.1.2x2:2.16.2.4x1/2");
    check_plan("ntt-portable:16x1:2.1.2x2:2.16.2.4x1/3");
    check_plan("ntt-portable:32x1:3.1.2x2:2.8.2x1/2");
    check_plan("hybrid61-portable:32x1:2.1.2x2:4.1.4x1/2");
    check_plan("hybrid92-portable:4x1:2.1.2x2:2.1.2x2:4.2.4x1/3");
}

/* An even first radix and an odd one, with squads and without. Thoroughly, also with padding
 * between the branches, four stages, a cut tile, and on the exact engine. */
static void interleaved_rows_agree_with_gmp(void **state) {
    check_plan("portable:64x1:6.2.2x2wi:2.2.2x1");
    check_plan("portable:16x1:5.2.2x4i:3.1.4x2");
    check_plan("portable:256x1:20.2.2x4w4i:2.1.4x1"); /* whose squads begin at different warps */
    if (!is_thorough()) return;
    for (uint32_t first = 2; first <= MAX_RADIX; first++)
        check_plan(
            label_of("portable:128x1:%u.4.%ux%uw2i:2.2.2x1", first, 2 + first % 3, 1u << first % 3)
                .text);
    check_plan("portable:32x1:3.2.2.2x2i:2.2.2x1");
    check_plan("portable:8x1:5.2.2x2/2i:3.2.2x1/2");
    check_plan("ntt-portable:8x1:4.2.2x2/3i:2.2.2x1/3");
    check_plan("hybrid92-portable:32x1:8.2.2x2i:2.1.4x1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_radix_agrees_with_gmp),
        cmocka_unit_test(three_axes_agree_with_gmp),
        cmocka_unit_test(bands_that_need_two_sums_agree_with_gmp),
        cmocka_unit_test(the_largest_sums_stay_exact),
        cmocka_unit_test(four_stages_agree_with_gmp),
        cmocka_unit_test(every_exact_radix_agrees_with_gmp),
        cmocka_unit_test(cut_tiles_agree_with_gmp),
        cmocka_unit_test(parts_taken_apart_agree_with_gmp),
        cmocka_unit_test(a_twisted_dft_of_8_keeps_to_its_ranges),
        cmocka_unit_test(interleaved_rows_agree_with_gmp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
