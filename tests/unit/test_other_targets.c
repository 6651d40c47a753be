/* The kernels of GPUs that are not at hand must at least compile: clang does so for them. */
#include "support.h"

#include "cards.h"

#include "base/files.h"
#include "base/process.h"
#include "engine/device/source.h"
#include "engine/plan/planner.h"

#include <string.h>

static const card A100 = {.generation = 80, .units = 108, .threads = 1024, .local_kib = 48};
static const card RADEON_VII = {.maker = MAKER_AMD, .units = 60, .threads = 256, .local_kib = 64};

static void compile_plan(device_plan plan, plan_limits limits, const char *target,
                         const char *processor) {
    failure why;
    char *source = source_of_plan(&plan, &limits, FACTORING_KERNELS);
    const char *const command[] = {"clang", "-x",        "cl",        "-cl-std=CL1.2", "-Werror",
                                   "-O1",   "-nogpulib", "-target",   target,          processor,
                                   "-S",    "-o",        "kernels.s", "kernels.cl",    NULL};
    assert_succeeds(
        file_replace_unsynced("kernels.cl", (bytes_view){source, strlen(source)}, &why) &&
            process_run(command, 600, &why),
        why);
    assert_true(file_exists("kernels.s"));
    free(source);
}

static void compile(const arithmetic *numbers, plan_form form, uint32_t words, plan_limits limits,
                    const char *target, const char *processor) {
    device_plan plan;
    assert_true(planner_choose(numbers, form, words, &limits, &plan));
    compile_plan(plan, limits, target, processor);
}

/* The last 32 of 160 threads would wait for ever at a barrier for 64. */
static void no_barrier_waits_for_threads_that_do_not_exist(void **state) {
    const plan_limits a100 = card_limits(&A100);
    device_plan plan;
    bytes code;
    failure why;
    assert_succeeds(plan_parse("fused:160x1:2.1.2x64:4.4.4x1", &plan, &why), why);
    compile_plan(plan, a100, "nvptx64-nvidia-nvcl", "-march=sm_80");
    assert_succeeds(file_read("kernels.s", SIZE_MAX, &code, &why), why);
    assert_null(strstr((char *)code.data, "barrier.sync"));
    free(code.data);
}

/* Such a row has no whole lines, and the compiler warns of any division by their count. */
static void rows_shorter_than_a_cache_line_compile(void **state) {
    device_plan plan;
    failure why;
    assert_succeeds(plan_parse("fused:8x1:3.1.2x2p:2.1.2x1p", &plan, &why), why);
    compile_plan(plan, card_limits(&A100), "nvptx64-nvidia-nvcl", "-march=sm_80");
}

static void the_fused_plan_compiles_for_amd(void **state) {
    const plan_limits radeon_vii = card_limits(&RADEON_VII);
    compile(&FFT_ARITHMETIC, PLAN_FUSED, (is_thorough() ? 7680 : 96) << 10, radeon_vii,
            "amdgcn-amd-amdhsa", "-mcpu=gfx906");
}

static void the_exact_kernels_compile_for_amd_with_no_doubles(void **state) {
    const plan_limits radeon_vii = card_limits(&RADEON_VII);
    compile(&NTT_ARITHMETIC, PLAN_FUSED, (is_thorough() ? 3584 : 32) << 10, radeon_vii,
            "amdgcn-amd-amdhsa", "-mcpu=gfx906");
    bytes source, code;
    failure why;
    assert_succeeds(file_read("kernels.cl", SIZE_MAX, &source, &why) &&
                        file_read("kernels.s", SIZE_MAX, &code, &why),
                    why);
    assert_null(strstr((char *)source.data, "cl_khr_fp64"));
    assert_null(strstr((char *)code.data, "_f64"));
    free(source.data);
    free(code.data);
}

/* As the compiler for AMD's older cards under Windows may be. */
static void a_compiler_may_lack_assumptions(void **state) {
    const plan_limits radeon_vii = card_limits(&RADEON_VII);
    device_plan plan;
    failure why;
    assert_true(planner_choose(&NTT_ARITHMETIC, PLAN_FUSED, 1 << 10, &radeon_vii, &plan));
    char *source = source_of_plan(&plan, &radeon_vii, TIMING_KERNELS);
    const char *const command[] = {"clang",
                                   "-cl-std=CL1.2",
                                   "-w",
                                   "-fsyntax-only",
                                   "-nogpulib",
                                   "-target",
                                   "amdgcn-amd-amdhsa",
                                   "-U__has_builtin",
                                   "-D__builtin_assume=missing",
                                   "kernels.cl",
                                   NULL};
    assert_succeeds(
        file_replace_unsynced("kernels.cl", (bytes_view){source, strlen(source)}, &why) &&
            process_run(command, 600, &why),
        why);
    free(source);
}

static void the_resident_plan_compiles_with_ptx(void **state) {
    const plan_limits a100 = card_limits(&A100);
    compile(&FFT_ARITHMETIC, PLAN_RESIDENT, 4608 << 10, a100, "nvptx64-nvidia-nvcl",
            "-march=sm_80");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCRATCH_FOLDER(the_fused_plan_compiles_for_amd),
        IN_SCRATCH_FOLDER(the_exact_kernels_compile_for_amd_with_no_doubles),
        IN_SCRATCH_FOLDER(no_barrier_waits_for_threads_that_do_not_exist),
        IN_SCRATCH_FOLDER(rows_shorter_than_a_cache_line_compile),
        IN_SCRATCH_FOLDER(a_compiler_may_lack_assumptions),
        IN_SCRATCH_FOLDER(the_resident_plan_compiles_with_ptx),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
