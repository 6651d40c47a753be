/* What only a GPU can test, and so is skipped without one.
 *
 * Prefetching, staggers and the squads' own barriers are written in NVIDIA's PTX. Elsewhere they
 * are empty, so the other tests say nothing of them. These plans are long enough for a large card
 * to take several waves of tasks, which is when those marks act. */
#include "support.h"

#include "engine/batch.h"
#include "engine/setup/setup.h"
#include "opencl/choice.h"

enum { SKIPPED = 77 /* as tests/CMakeLists.txt expects */, VOLTA = 70, EXPONENT = 20996011 };

static void compare_with_gmp(const char *plan) {
    failure why;
    const engine_request request = {.problem.modulus.exponent = EXPONENT,
                                    .preferences = {.plan = plan, .strict = true}};
    engine *e = engine_open(&request, &why);
    assert_succeeds(e, why);
    assert_string_equal(e->about.plan.text, plan);
    run_random_operations(e, 10);
}

static void a_resident_plan_with_prefetching_and_spread_starts_agrees_with_gmp(void **state) {
    compare_with_gmp("resident:128x2:12.16.4x2wp+4:8.12.8x1wp+4");
    compare_with_gmp("resident:256x1:12.16.4x2w4ips+4:8.12.8x1wp+4");
}

static void a_pipelined_plan_with_prefetching_agrees_with_gmp(void **state) {
    compare_with_gmp("pipelined:128x2:16.1.8x8p:6.1.8x16:3.4.8x1w");
}

static void persistent_columns_with_staggered_warps_agree_with_gmp(void **state) {
    compare_with_gmp("ntt-fused:256x1:8.8.8x2w2psr+4:8.4.4.4x1wps+4");
}

/* A batch has other launches than a test, and a large one takes many waves of groups. */
static void large_batches_agree_with_gmp(void **state) {
    for (engine_kind kind = ENGINE_FFT; kind <= ENGINE_NTT; kind++) {
        failure why;
        const engine_request request = {
            .problem = {{110503}, .slots = BATCH_SLOTS, .members = 200, .terms = FORMULA_TERMS},
            .preferences = {.kind = kind, .strict = true}};
        engine *e = engine_open(&request, &why);
        assert_succeeds(e, why);
        run_random_formulas(e, 30);
    }
}

int main(void) {
    device_info device;
    if (!device_find(NULL, true, &device, &(failure){0}) || device.nvidia_generation < VOLTA) {
        print_message("skipped: these tests need an NVIDIA GPU, from Volta on\n");
        return SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_resident_plan_with_prefetching_and_spread_starts_agrees_with_gmp),
        cmocka_unit_test(a_pipelined_plan_with_prefetching_agrees_with_gmp),
        cmocka_unit_test(persistent_columns_with_staggered_warps_agree_with_gmp),
        cmocka_unit_test(large_batches_agree_with_gmp)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
