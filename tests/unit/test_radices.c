/* The real kernels against GMP, with every radix in the columns and in the rows. */
#include "support.h"

#include "engine/device/device_engine.h"
#include "engine/device/lengths.h"
#include "engine/oracle.h"
#include "fft/butterflies.h"
#include "mersenne/exponent.h"

/* Any length will do here, not only those of the table. */
static void check_plan(const char *text) {
    device_plan plan;
    device_info device;
    failure why;
    print_message("%s\n", text);
    assert_succeeds(plan_parse(text, &plan, &why) && device_find(NULL, &device, &why), why);
    const plan_limits limits = {.units = device.compute_units};
    const uint32_t words = plan_length(&plan);
    const uint32_t exponents[] = {fft_max_exponent(words), fft_min_exponent(words) + 200};
    for (size_t i = 0; i < COUNT_OF(exponents); i++) {
        const engine_request request = {.exponent = prime_at_or_below(exponents[i])};
        engine_report report;
        engine *e = device_engine_start(&request, &device, &limits, &plan, &(bool){false}, &why);
        assert_succeeds(e && oracle_check(e, 10, random_bits(), &report, &why), why);
        engine_close(e);
    }
}

static void every_radix_agrees_with_gmp(void **state) {
    for (uint32_t r = 2; r <= MAX_RADIX; r++) {
        const uint32_t second = 1 + r % 4, first = MAX_RADIX + 2 - r;
        check_plan(label_of("portable:64x1:%u.%u.2x%u:2.%u.%ux%u", first, second, 1 + r % 2,
                            1 + r % 3, r, 1 + r / 2 % 2)
                       .text);
    }
}

static void three_axes_agree_with_gmp(void **state) {
    check_plan("portable:32x1:3.2.4x4:5.2.3x2:4.1.2x2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_radix_agrees_with_gmp),
        cmocka_unit_test(three_axes_agree_with_gmp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
