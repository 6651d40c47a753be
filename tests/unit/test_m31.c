/* kernels/ntt/m31.cl at the ends of its ranges. A real test meets each of those millions of times,
 * and the short ones here almost never. */
#include "support.h"

#include "base/process.h"
#include "opencl/build.h"
#include "opencl/choice.h"
#include "opencl/program.h"

#include <string.h>

enum { M31 = 0x7fffffff, HALF = 1 << 30 };
enum { SUM, DIFFERENCE, CENTRED, REAL, IMAGINARY, TWICE, ROTATED, ANSWERS = ROTATED + 31 };

static const char KERNEL[] =
    "kernel void answer(global int *out, int4 x, ulong large) {\n"
    "    const int2 product = multiply31(x.lo, (int2)(factor31(x.z), factor31(x.w)));\n"
    "    *out++ = add31(x.x, x.y);\n"
    "    *out++ = subtract31(x.x, x.y);\n"
    "    *out++ = centred31(x.x);\n"
    "    *out++ = product.x;\n"
    "    *out++ = product.y;\n"
    "    *out++ = twice31(large);\n"
    "    for (uint bits = 0; bits < 31; bits++) *out++ = rotate31(x.x, bits);\n"
    "}\n";

typedef struct {
    session s;
    program code;
    cl_kernel kernel;
    cl_mem out;
} calculator;

static void open_calculator(calculator *c) {
    device_info device;
    failure why;
    text_builder source = {0};
    text_add(&source, "#define CHECKS_RANGES 1\n#define halves as_uint2\n"
                      "#define ON_NVIDIA 0\n");
    source_include(&source, "prelude.cl ntt/m31.cl");
    text_add(&source, "%s", KERNEL);
    char *text = text_end(&source);
    assert_succeeds(device_find(NULL, false, &device, &why), why);
    session_open(&c->s, &device);
    program_open(&c->code, &c->s, text, "-cl-std=CL1.2");
    free(text);
    c->kernel = program_kernel(&c->code, &c->s, "answer");
    c->out = session_buffer(&c->s, ANSWERS * sizeof(cl_int), NULL);
}

static void close_calculator(calculator *c) {
    program_close(&c->code);
    session_close(&c->s);
}

static void calculate(calculator *c, cl_int4 x, cl_ulong large, cl_int answers[ANSWERS]) {
    LAUNCH(&c->s, c->kernel, 1, 1, ARGUMENT(c->out), ARGUMENT(x), ARGUMENT(large));
    session_read(&c->s, answers, c->out, ANSWERS * sizeof *answers);
    session_spin(&c->s);
    assert_succeeds(!c->s.failed, c->s.why);
}

static void assert_residue(cl_int found, int64_t exact) {
    assert_true(found >= -M31);
    assert_int_equal((exact % M31 - found) % M31, 0);
}

static void the_extremes_agree_with_the_definition(void **state) {
    static const cl_int SMALL[] = {-M31, 1 - M31,  -HALF, 1 - HALF, -1, 0,
                                   1,    HALF - 1, HALF,  M31 - 1,  M31};
    static const int64_t LARGE[] = {0,
                                    HALF - 1,
                                    HALF,
                                    M31,
                                    (INT64_C(1) << 61) - 1,
                                    INT64_C(1) << 61,
                                    (INT64_C(1) << 61) + HALF - 1};
    const size_t n = COUNT_OF(SMALL);
    calculator calc;
    open_calculator(&calc);
    for (size_t i = 0; i < n * n * n * n; i++) {
        const cl_int4 x = {
            {SMALL[i % n], SMALL[i / n % n], SMALL[i / n / n % n], SMALL[i / n / n / n]}};
        const int64_t a = x.s[0], b = x.s[1], c = x.s[2], d = x.s[3],
                      large = LARGE[i % COUNT_OF(LARGE)];
        cl_int found[ANSWERS];
        calculate(&calc, x, (cl_ulong)large, found);
        assert_residue(found[SUM], a + b);
        assert_residue(found[DIFFERENCE], a - b);
        assert_residue(found[CENTRED], a);
        assert_true(abs(found[CENTRED]) < HALF);
        assert_residue(found[REAL], a * c - b * d);
        assert_residue(found[IMAGINARY], a * d + b * c);
        assert_residue(found[TWICE], 2 * large);
        for (int bits = 0; bits < 31; bits++)
            assert_residue(found[ROTATED + bits], a * (1 << bits));
    }
    close_calculator(&calc);
}

/* Runs in a process of its own, which a failed check ends. */
static int calculate_with(const char *value) {
    calculator calc;
    cl_int found[ANSWERS];
    open_calculator(&calc);
    calculate(&calc, (cl_int4){{(cl_int)strtol(value, NULL, 0)}}, 0, found);
    close_calculator(&calc);
    return EXIT_SUCCESS;
}

static void a_value_outside_its_range_ends_the_program(void **state) {
    failure why;
    assert_succeeds(process_run((const char *[]){"/proc/self/exe", "-0x7fffffff", NULL}, 100, &why),
                    why);
    assert_false(process_run((const char *[]){"/proc/self/exe", "-0x80000000", NULL}, 100, &why));
    assert_mentions(why.text, "signal");
}

int main(int argc, char **argv) {
    if (argc > 1) return calculate_with(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_extremes_agree_with_the_definition),
        cmocka_unit_test(a_value_outside_its_range_ends_the_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
