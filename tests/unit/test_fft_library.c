/* Every option of the FFT library beside FFTW in extended precision, through the public header. */
#include "support.h"

#include "fft/reference.h"
#include "opencl/choice.h"
#include "opencl/session.h"

#include <cllucas/fft.h>
#include <dlfcn.h>
#include <fftw3.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <string.h>

static session gpu;
static cl_command_queue queue; /* out of order, so that only the events keep the steps in line */
static cl_ulong local_memory;  /* if not 0, small enough that short lengths take several passes */

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret) {
    const cl_int code = ((__typeof__(clGetDeviceInfo) *)dlsym(RTLD_NEXT, "clGetDeviceInfo"))(
        device, param_name, param_value_size, param_value, param_value_size_ret);
    if (param_name == CL_DEVICE_LOCAL_MEM_SIZE && local_memory)
        *(cl_ulong *)param_value = local_memory;
    return code;
}

/* An array as FFTW has it, dense and interleaved, and how the library's buffers differ. */
typedef struct {
    size_t rows, width, pitch;
    size_t parts; /* 2 if complex */
    bool is_planar, is_double;
    long double *values;
    cl_mem buffers[2];
} array;

static size_t value_count(array a) { return a.rows * a.width * a.parts; }
static size_t buffer_count(array a) { return a.is_planar ? 2 : 1; }
static size_t buffer_bytes(array a) {
    return a.rows * a.pitch * a.parts / buffer_count(a) * (a.is_double ? 8 : 4);
}

static array make_array(const cllucas_fft_description *d, size_t rows, size_t width, size_t pitch,
                        size_t parts) {
    array a = {rows,
               width,
               pitch,
               parts,
               parts == 2 && d->layout == CLLUCAS_FFT_PLANAR,
               d->precision == CLLUCAS_FFT_DOUBLE};
    a.values = allocate(value_count(a), sizeof *a.values);
    for (size_t i = 0; i < buffer_count(a); i++)
        a.buffers[i] = clCreateBuffer(gpu.context, 0, buffer_bytes(a), NULL, NULL);
    return a;
}

static void free_array(array a) {
    free(a.values);
    for (size_t i = 0; i < buffer_count(a); i++) clReleaseMemObject(a.buffers[i]);
}

/* Copies between `values` and the device. */
static void transfer(array a, long double *values, bool writing) {
    for (size_t b = 0; b < buffer_count(a); b++) {
        void *bytes_of_buffer = allocate(buffer_bytes(a), 1);
        double *doubles = bytes_of_buffer;
        float *floats = bytes_of_buffer;
        if (!writing)
            assert_int_equal(clEnqueueReadBuffer(queue, a.buffers[b], CL_TRUE, 0, buffer_bytes(a),
                                                 doubles, 0, NULL, NULL),
                             0);
        for (size_t i = b; i < value_count(a); i += buffer_count(a)) {
            const size_t row = a.width * a.parts,
                         at = (i / row * a.pitch * a.parts + i % row) / buffer_count(a);
            if (!writing) values[i] = a.is_double ? doubles[at] : floats[at];
            if (writing && a.is_double) doubles[at] = (double)values[i];
            if (writing && !a.is_double) floats[at] = (float)values[i];
        }
        if (writing)
            assert_int_equal(clEnqueueWriteBuffer(queue, a.buffers[b], CL_TRUE, 0, buffer_bytes(a),
                                                  doubles, 0, NULL, NULL),
                             0);
        free(bytes_of_buffer);
    }
}

static void randomise(array a) {
    for (size_t i = 0; i < value_count(a); i++) {
        const double value = ldexp((double)(int64_t)random_bits(), -63);
        a.values[i] = a.is_double ? value : (float)value;
    }
    transfer(a, a.values, true);
}

static void assert_holds(array a, double epsilons) {
    long double *found = allocate(value_count(a), sizeof *found), wrong = 0, whole = 0;
    transfer(a, found, false);
    for (size_t i = 0; i < value_count(a); i++) {
        wrong += (found[i] - a.values[i]) * (found[i] - a.values[i]);
        whole += a.values[i] * a.values[i];
    }
    free(found);
    assert_true(sqrtl(wrong / whole) <= epsilons * (a.is_double ? DBL_EPSILON : FLT_EPSILON));
}

static array in_the_buffers_of(array a, array other) {
    memcpy(a.buffers, other.buffers, sizeof a.buffers);
    return a;
}

static void await(cllucas_fft_status status, const cllucas_fft_error *error, cl_event *done) {
    assert_string_equal(status ? error->message : "", "");
    assert_int_equal(clWaitForEvents(1, done), CL_SUCCESS);
    clReleaseEvent(*done);
}

static cllucas_fft_plan *make_plan(const cllucas_fft_description *d) {
    cllucas_fft_plan *plan = NULL;
    cllucas_fft_error error;
    print_message("kind %d, %zu x %zu x %zu, batch %zu, precision %d, layout %d, in place %d\n",
                  d->kind, d->lengths[0], d->lengths[1], d->lengths[2], d->batch, d->precision,
                  d->layout, d->in_place);
    assert_string_equal(
        cllucas_fft_create(d, gpu.context, gpu.device.id, &plan, &error) ? error.message : "", "");
    return plan;
}

static size_t row_count(const cllucas_fft_description *d) {
    return LARGER(d->lengths[1], 1) * LARGER(d->lengths[2], 1) * LARGER(d->batch, 1);
}

static void run_fftw(const cllucas_fft_description *d, array signal, array spectrum) {
    const int rank = d->lengths[2] ? 3 : d->lengths[1] ? 2 : 1, batch = (int)LARGER(d->batch, 1);
    const int in_step = (int)(signal.rows * signal.width) / batch,
              out_step = (int)(spectrum.rows * spectrum.width) / batch;
    const unsigned flags = FFTW_ESTIMATE | FFTW_PRESERVE_INPUT;
    void *in = signal.values, *out = spectrum.values;
    int n[3];
    for (int i = 0; i < rank; i++) n[i] = (int)d->lengths[rank - 1 - i];
    fftwl_plan plan =
        d->kind == CLLUCAS_FFT_COMPLEX
            ? fftwl_plan_many_dft(rank, n, batch, in, NULL, 1, in_step, out, NULL, 1, out_step,
                                  FFTW_FORWARD, flags)
        : d->kind == CLLUCAS_FFT_REAL
            ? fftwl_plan_many_dft_r2c(rank, n, batch, in, NULL, 1, in_step, out, NULL, 1, out_step,
                                      flags)
            : fftwl_plan_many_r2r(rank, n, batch, in, NULL, 1, in_step, out, NULL, 1, out_step,
                                  (fftwl_r2r_kind[]){FFTW_REDFT00, FFTW_REDFT00, FFTW_REDFT00},
                                  flags);
    fftwl_execute(plan);
    fftwl_destroy_plan(plan);
}

static void check_transform(cllucas_fft_description d) {
    const size_t width = d.lengths[0], half = width / 2 + 1;
    const bool is_real = d.kind == CLLUCAS_FFT_REAL;
    const array signal =
        make_array(&d, row_count(&d), width, is_real && d.in_place ? 2 * half : width,
                   d.kind == CLLUCAS_FFT_COMPLEX ? 2 : 1);
    const array own = make_array(&d, row_count(&d), is_real ? half : width, is_real ? half : width,
                                 d.kind == CLLUCAS_FFT_DCT_I ? 1 : 2);
    const array spectrum = d.in_place ? in_the_buffers_of(own, signal) : own;
    cllucas_fft_plan *plan = make_plan(&d);
    cllucas_fft_error error;
    cllucas_fft_sizes sizes;
    cl_event done = NULL;
    assert_int_equal(cllucas_fft_get_sizes(&d, &sizes, NULL), CLLUCAS_FFT_SUCCESS);
    assert_int_equal(sizes.signal_bytes, buffer_bytes(signal));
    assert_int_equal(sizes.spectrum_bytes, buffer_bytes(spectrum));

    randomise(signal);
    run_fftw(&d, signal, spectrum);
    await(
        cllucas_fft_forward(plan, queue, signal.buffers, spectrum.buffers, 0, NULL, &done, &error),
        &error, &done);
    assert_holds(spectrum, 6);
    if (!d.in_place) assert_holds(signal, 0);

    long double *zeros = allocate(value_count(signal), sizeof *zeros);
    transfer(signal, zeros, true);
    transfer(spectrum, spectrum.values, true);
    await(
        cllucas_fft_inverse(plan, queue, spectrum.buffers, signal.buffers, 0, NULL, &done, &error),
        &error, &done);
    assert_holds(signal, 6);
    if (!d.in_place) assert_holds(spectrum, 0.5);
    cllucas_fft_destroy(plan);
    free(zeros);
    free_array(signal);
    free_array(own);
}

static void convolve_by_definition(const cllucas_fft_description *d, array data, array kernel,
                                   array result) {
    const long width = (long)data.width, height = (long)LARGER(d->lengths[1], 1);
    const long kernel_width = (long)kernel.width, kernel_height = (long)kernel.rows;
    const bool cyclic = d->kind == CLLUCAS_FFT_CYCLIC_CONVOLUTION;
    for (long n = 0; n < (long)value_count(data); n++) {
        result.values[n] = 0;
        for (long k = 0; k < (long)value_count(kernel); k++) {
            long x = n % width + kernel_width / 2 - k % kernel_width;
            long y = n / width % height + kernel_height / 2 - k / kernel_width;
            if (cyclic) x = (x + width) % width, y = (y + height) % height;
            if (x >= 0 && x < width && y >= 0 && y < height)
                result.values[n] +=
                    kernel.values[k] * data.values[n - n % (width * height) + y * width + x];
        }
    }
}

/* The second round uses the same kernel again. */
static void check_convolution(cllucas_fft_description d) {
    const array data = make_array(&d, row_count(&d), d.lengths[0], d.lengths[0], 1);
    const array own = make_array(&d, row_count(&d), d.lengths[0], d.lengths[0], 1);
    const array kernel =
        make_array(&d, LARGER(d.kernel_lengths[1], 1), d.kernel_lengths[0], d.kernel_lengths[0], 1);
    const array result = d.in_place ? in_the_buffers_of(own, data) : own;
    cllucas_fft_plan *plan = make_plan(&d);
    cllucas_fft_error error;
    cl_event done = NULL;
    randomise(kernel);
    for (int round = 0; round < 2; round++) {
        randomise(data);
        convolve_by_definition(&d, data, kernel, result);
        await(cllucas_fft_convolve(plan, queue, data.buffers[0], round ? NULL : kernel.buffers[0],
                                   result.buffers[0], 0, NULL, &done, &error),
              &error, &done);
        assert_holds(result, 8);
    }
    cllucas_fft_destroy(plan);
    free_array(data);
    free_array(own);
    free_array(kernel);
}

static size_t random_length(size_t least, size_t most) {
    return least + random_below((uint32_t)(most - least + 1));
}

static cllucas_fft_description random_description(cllucas_fft_kind kind, int dimensions,
                                                  int variant) {
    static const size_t LONGEST[] = {400, 40, 16};
    cllucas_fft_description d = {kind, random_below(2), variant % 2, .batch = random_below(4),
                                 .in_place = variant / 2};
    for (int axis = 0; axis < dimensions; axis++) {
        d.lengths[axis] = random_length(kind == CLLUCAS_FFT_DCT_I ? 2 : 1, LONGEST[dimensions - 1]);
        if (kind >= CLLUCAS_FFT_CYCLIC_CONVOLUTION)
            d.kernel_lengths[axis] = random_length(
                1, d.lengths[axis] * (kind == CLLUCAS_FFT_PADDED_CONVOLUTION ? 2 : 1));
    }
    return d;
}

/* CLLUCAS_TEST_ROUNDS asks for more. Layouts and places take turns, and the rest is random. */
static void random_plans_give_the_right_answers(void **state) {
    const char *rounds = getenv("CLLUCAS_TEST_ROUNDS");
    for (long round = rounds ? strtol(rounds, NULL, 10) : 1; round > 0; round--) {
        for (int i = 0; i < 4; i++) {
            local_memory = rounds && random_below(2) ? 2048 : 0;
            check_transform(random_description(CLLUCAS_FFT_COMPLEX, 1 + (i + (int)round) % 3, i));
            if (i < 3)
                check_transform(random_description(CLLUCAS_FFT_REAL, 1 + (i + (int)round) % 3, i));
            if (i < 3)
                check_transform(
                    random_description(CLLUCAS_FFT_DCT_I, 1 + i, 2 * (int)random_below(2)));
            check_convolution(random_description(CLLUCAS_FFT_CYCLIC_CONVOLUTION + i / 2, 1 + i % 2,
                                                 2 * (int)random_below(2)));
        }
    }
    local_memory = 0;
}

static void every_radix_and_the_shortest_lengths(void **state) {
    check_transform((cllucas_fft_description){.lengths = {13 * 11, 7 * 15, 1}});
    check_transform(
        (cllucas_fft_description){.precision = CLLUCAS_FFT_DOUBLE, .lengths = {14 * 12, 10 * 9}});
    check_transform((cllucas_fft_description){CLLUCAS_FFT_REAL, .lengths = {1, 2}, .in_place = 1});
    check_transform((cllucas_fft_description){CLLUCAS_FFT_DCT_I, .lengths = {2}});
}

static void lengths_that_take_several_passes(void **state) {
    local_memory = 4096;
    check_transform((cllucas_fft_description){.lengths = {600, 105}, .batch = 2, .in_place = 1});
    check_transform(
        (cllucas_fft_description){.precision = CLLUCAS_FFT_DOUBLE, .lengths = {5003}, .batch = 3});
    check_transform(
        (cllucas_fft_description){CLLUCAS_FFT_REAL, .lengths = {630}, .batch = 3, .in_place = 1});
    check_convolution((cllucas_fft_description){CLLUCAS_FFT_CYCLIC_CONVOLUTION, .lengths = {263},
                                                .kernel_lengths = {263}});
    local_memory = 0;
}

/* A prime alone, after a butterfly, and in a second pass; the first that is too large; and odd and
 * even counts of points and of paired sequences, by sums, butterflies and Bluestein's method. */
static void lengths_with_a_moderate_prime_factor(void **state) {
    check_transform((cllucas_fft_description){.lengths = {127, 6 * 17}, .batch = 3});
    check_transform((cllucas_fft_description){
        .precision = CLLUCAS_FFT_DOUBLE, .lengths = {2 * 23 * 89, 131}, .in_place = 1});
    check_transform(
        (cllucas_fft_description){CLLUCAS_FFT_DCT_I, .lengths = {39, 9, 18}, .batch = 3});
    check_transform((cllucas_fft_description){CLLUCAS_FFT_DCT_I, CLLUCAS_FFT_DOUBLE,
                                              .lengths = {256, 198}, .in_place = 1});
}

static void the_even_transform_of_cubes(void **state) {
    check_transform(
        (cllucas_fft_description){CLLUCAS_FFT_DCT_I, CLLUCAS_FFT_DOUBLE, .lengths = {32, 32, 32}});
    if (!is_thorough()) return;
    check_transform(
        (cllucas_fft_description){CLLUCAS_FFT_DCT_I, .lengths = {128, 128, 128}, .in_place = 1});
}

/* The work must wait for the caller's event, and outlive its plan. */
static void a_ramp_keeps_double_precision(void **state) {
    const cllucas_fft_description d = {
        .precision = CLLUCAS_FFT_DOUBLE, .lengths = {32}, .in_place = 1};
    const array a = make_array(&d, 1, 32, 32, 2);
    cllucas_fft_plan *plan = make_plan(&d);
    cl_event ready = clCreateUserEvent(gpu.context, NULL), done = NULL;
    cllucas_fft_error error;
    const cllucas_fft_status status =
        cllucas_fft_forward(plan, queue, a.buffers, a.buffers, 1, &ready, &done, &error);
    assert_mentions(cllucas_fft_source(plan), "void step1(");
    cllucas_fft_destroy(plan);

    double ramp[32][2];
    for (int k = 0; k < 32; k++) ramp[k][0] = ramp[k][1] = k;
    assert_int_equal(
        clEnqueueWriteBuffer(gpu.queue, a.buffers[0], CL_TRUE, 0, sizeof ramp, ramp, 0, NULL, NULL),
        0);
    clSetUserEventStatus(ready, CL_COMPLETE);
    await(status, &error, &done);
    transfer(a, a.values, false);
    assert_true(fabsl(a.values[2] + 178.4507262017418) < 1e-12);
    assert_true(fabsl(a.values[3] - 146.4507262017418) < 1e-12);
    clReleaseEvent(ready);
    free_array(a);
}

static void a_locale_with_a_decimal_comma_changes_nothing(void **state) {
    assert_non_null(setlocale(LC_NUMERIC, "de_DE"));
    check_transform((cllucas_fft_description){.lengths = {15}});
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
}

static void bad_descriptions_are_refused_by_name(void **state) {
    const struct {
        cllucas_fft_description description;
        const char *cause;
    } cases[] = {{{0}, "lengths[0] is 0"},
                 {{.lengths = {4, 0, 4}}, "lengths[1] is 0"},
                 {{CLLUCAS_FFT_DCT_I, .lengths = {4, 1}}, "at least 2"},
                 {{.lengths = {CLLUCAS_FFT_MAX_POINTS + 1}}, "2^26"},
                 {{.lengths = {SIZE_MAX / 2 + 1, 2}}, "2^26"},
                 {{.lengths = {1024}, .batch = SIZE_MAX}, "split it"},
                 {{.kind = 9, .lengths = {4}}, "none of those"},
                 {{CLLUCAS_FFT_REAL, .layout = CLLUCAS_FFT_PLANAR, .lengths = {4}, .in_place = 1},
                  "interleaved"},
                 {{.lengths = {4}, .kernel_lengths = {3}}, "kernel_lengths"},
                 {{CLLUCAS_FFT_PADDED_CONVOLUTION, .lengths = {4, 4}, .kernel_lengths = {3}},
                  "kernel_lengths"},
                 {{CLLUCAS_FFT_PADDED_CONVOLUTION, .lengths = {4, 4, 4}, .kernel_lengths = {3, 3}},
                  "one or two"},
                 {{CLLUCAS_FFT_CYCLIC_CONVOLUTION, .lengths = {4}, .kernel_lengths = {5}},
                  "larger than the data"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cllucas_fft_plan *plan = (void *)&gpu;
        cllucas_fft_error error;
        assert_int_equal(
            cllucas_fft_create(&cases[i].description, gpu.context, gpu.device.id, &plan, &error),
            CLLUCAS_FFT_BAD_ARGUMENT);
        assert_null(plan);
        assert_mentions(error.message, cases[i].cause);
    }
}

#define assert_refused(call, cause)                                                                \
    do {                                                                                           \
        assert_int_equal(call, CLLUCAS_FFT_BAD_ARGUMENT);                                          \
        assert_mentions(error.message, cause);                                                     \
    } while (0)

static void bad_buffers_are_refused_by_name(void **state) {
    const cllucas_fft_description d = {.lengths = {4}};
    const cllucas_fft_description blur = {CLLUCAS_FFT_CYCLIC_CONVOLUTION, .lengths = {2},
                                          .kernel_lengths = {1}, .in_place = 1};
    cl_mem big = session_buffer(&gpu, 32, NULL), small = session_buffer(&gpu, 28, NULL);
    cllucas_fft_plan *plan = make_plan(&d), *convolution = make_plan(&blur);
    cllucas_fft_error error;
    assert_refused(cllucas_fft_forward(plan, queue, &big, &small, 0, NULL, NULL, &error),
                   "output has 28 bytes");
    assert_refused(cllucas_fft_inverse(plan, queue, &small, &big, 0, NULL, NULL, &error),
                   "input has 28 bytes");
    assert_refused(cllucas_fft_forward(plan, queue, &big, &big, 0, NULL, NULL, &error), "in_place");
    assert_refused(cllucas_fft_forward(plan, queue, NULL, &big, 0, NULL, NULL, &error),
                   "no buffer");
    assert_refused(cllucas_fft_forward(NULL, queue, &big, &big, 0, NULL, NULL, &error), "NULL");
    assert_refused(cllucas_fft_convolve(plan, queue, big, big, big, 0, NULL, NULL, &error),
                   "is for convolutions");
    assert_refused(cllucas_fft_convolve(convolution, queue, big, NULL, big, 0, NULL, NULL, &error),
                   "needs a kernel");
    assert_refused(cllucas_fft_convolve(convolution, queue, big, big, small, 0, NULL, NULL, &error),
                   "is in place");
    cllucas_fft_destroy(plan);
    cllucas_fft_destroy(convolution);
}

static void buffers_must_allow_what_the_plan_does_with_them(void **state) {
    cl_mem source = clCreateBuffer(gpu.context, CL_MEM_READ_ONLY, 32, NULL, NULL);
    cl_mem sink = clCreateBuffer(gpu.context, CL_MEM_WRITE_ONLY, 32, NULL, NULL);
    cl_mem any = session_buffer(&gpu, 32, NULL);
    cllucas_fft_plan *line = make_plan(&(cllucas_fft_description){.lengths = {4}});
    cllucas_fft_plan *square = make_plan(&(cllucas_fft_description){.lengths = {2, 2}});
    cllucas_fft_error error;
    cl_event done = NULL;
    await(cllucas_fft_forward(line, queue, &source, &sink, 0, NULL, &done, &error), &error, &done);
    assert_refused(cllucas_fft_forward(line, queue, &sink, &any, 0, NULL, NULL, &error),
                   "read from the input");
    assert_refused(cllucas_fft_inverse(line, queue, &any, &source, 0, NULL, NULL, &error),
                   "write to the output");
    assert_refused(cllucas_fft_forward(square, queue, &source, &sink, 0, NULL, NULL, &error),
                   "read from the output");
    cllucas_fft_destroy(line);
    cllucas_fft_destroy(square);
    clReleaseMemObject(source);
    clReleaseMemObject(sink);
}

static void the_reference_of_fft_test_is_far_more_precise(void **state) {
    const cllucas_fft_description d = {.precision = CLLUCAS_FFT_DOUBLE, .lengths = {64, 17, 6}};
    const array signal = make_array(&d, row_count(&d), 64, 64, 2),
                spectrum = make_array(&d, row_count(&d), 64, 64, 2);
    randomise(signal);
    run_fftw(&d, signal, spectrum);
    reference_dft((void *)signal.values, d.lengths);
    for (size_t i = 0; i < value_count(signal); i++)
        assert_true(fabsl(signal.values[i] - spectrum.values[i]) < 1e-15);
    free_array(signal);
    free_array(spectrum);
}

static int open_device(void **state) {
    device_info device;
    failure why;
    if (!device_find(NULL, true, &device, &why)) return -1;
    session_open(&gpu, &device);
    queue =
        clCreateCommandQueue(gpu.context, device.id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    return queue ? 0 : -1;
}

static int close_device(void **state) {
    clReleaseCommandQueue(queue);
    session_close(&gpu);
    fftwl_cleanup();
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_plans_give_the_right_answers),
        cmocka_unit_test(every_radix_and_the_shortest_lengths),
        cmocka_unit_test(lengths_that_take_several_passes),
        cmocka_unit_test(lengths_with_a_moderate_prime_factor),
        cmocka_unit_test(the_even_transform_of_cubes),
        cmocka_unit_test(a_ramp_keeps_double_precision),
        cmocka_unit_test(a_locale_with_a_decimal_comma_changes_nothing),
        cmocka_unit_test(bad_descriptions_are_refused_by_name),
        cmocka_unit_test(bad_buffers_are_refused_by_name),
        cmocka_unit_test(buffers_must_allow_what_the_plan_does_with_them),
        cmocka_unit_test(the_reference_of_fft_test_is_far_more_precise),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
