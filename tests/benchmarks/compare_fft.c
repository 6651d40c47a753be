/* Times the FFT library beside clFFT and cuFFT, on the first GPU: forward and out of place. The
 * others are loaded at run time, so the build needs neither. cuFFT has no DCT-I and no convolution,
 * so its floors stand in: a real FFT of the same shape, and one there and back with no product.
 *
 * Usage: compare_fft [complex | real | DCT-I | convolution] */
#include "base/clock.h"
#include "base/memory.h"
#include "fft/library/description.h"
#include "fft/library/shapes.h"
#include "opencl/choice.h"
#include "opencl/session.h"

#include <cllucas/fft.h>
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH_BYTES = 256 << 20, CALLS = 20, ROUNDS = 5 };

static const char *const KINDS[] = {"complex", "real", "DCT-I", "convolution"};

/* A batch that is not given is as large as fits in BATCH_BYTES. */
static const cllucas_fft_description CASES[] = {
    {.lengths = {64}},
    {.lengths = {1024}},
    {.lengths = {16384}},
    {.lengths = {1048576}},
    {.lengths = {1024, 512}},
    {.lengths = {32, 2048}},
    {.lengths = {4096, 64}},
    {.lengths = {128, 128, 128}},
    {.lengths = {64, 32, 16}},
    {.lengths = {17 * 64}},
    {.lengths = {73 * 14}},
    {.lengths = {127, 127}},
    {.lengths = {1009}},
    {CLLUCAS_FFT_REAL, .lengths = {4000}},
    {CLLUCAS_FFT_REAL, .lengths = {1920, 1080}},
    {CLLUCAS_FFT_REAL, .lengths = {128, 128, 128}},
    {CLLUCAS_FFT_DCT_I, .lengths = {128, 128, 128}, .batch = 8},
    {CLLUCAS_FFT_DCT_I, .lengths = {129, 129, 129}, .batch = 8},
    {CLLUCAS_FFT_DCT_I, .lengths = {256, 256, 256}, .batch = 1},
    {CLLUCAS_FFT_DCT_I, .lengths = {512, 512}, .batch = 64},
    {CLLUCAS_FFT_DCT_I, .lengths = {1024, 1024}, .batch = 16},
    {CLLUCAS_FFT_CYCLIC_CONVOLUTION, .lengths = {1920, 1080}, .kernel_lengths = {31, 31}},
};

static session gpu;
static cl_mem input, output, kernel;
static void *cuda_input, *cuda_output;

static void check(int code, const char *call) {
    if (code == 0) return;
    fprintf(stderr, "%s failed with %d\n", call, code);
    exit(EXIT_FAILURE);
}

/* Remembers the last one, so that a loop of calls does not time the search. */
static void *function(const char *library, const char *name) {
    static const char *last_name;
    static void *found;
    if (name == last_name) return found;
    last_name = name;
    void *handle = dlopen(library, RTLD_NOW);
    found = handle ? dlsym(handle, name) : NULL;
    check(!found, found ? name : dlerror());
    return found;
}

#define CALL(library, name, ...) check(((int (*)())function(library, #name))(__VA_ARGS__), #name)
#define CLFFT(...) CALL("libclFFT.so.2", __VA_ARGS__)
#define CUFFT(...) CALL("libcufft.so", __VA_ARGS__)
#define CUDA(...) CALL("libcudart.so", __VA_ARGS__)

/* The least time of a few rounds, in microseconds for each call. */
#define TIME(best, call, finish)                                                                   \
    for (int round = 0; round <= ROUNDS; round++) {                                                \
        const double start = clock_seconds();                                                      \
        for (int i = 0; i < (round ? CALLS : 1); i++) (call);                                      \
        finish;                                                                                    \
        (best) = round ? fmin(best, (clock_seconds() - start) / CALLS * 1e6) : INFINITY;           \
    }

static cllucas_fft_status call_ours(const cllucas_fft_description *d, cllucas_fft_plan *plan,
                                    bool is_first, cllucas_fft_error *error) {
    return description_is_convolution(d)
               ? cllucas_fft_convolve(plan, gpu.queue, input, is_first ? kernel : NULL, output, 0,
                                      NULL, NULL, error)
               : cllucas_fft_forward(plan, gpu.queue, &input, &output, 0, NULL, NULL, error);
}

static double time_ours(const cllucas_fft_description *d) {
    cllucas_fft_plan *plan = NULL;
    cllucas_fft_error error;
    double best = 0;
    check(cllucas_fft_create(d, gpu.context, gpu.device.id, &plan, &error), error.message);
    TIME(best, check(call_ours(d, plan, round == 0, &error), error.message),
         check(clFinish(gpu.queue), "clFinish"))
    cllucas_fft_destroy(plan);
    return best;
}

static double time_clfft(const cllucas_fft_description *d) {
    enum { SINGLE = 1, DOUBLE = 2, OUT_OF_PLACE = 2, FORWARD = -1 };
    size_t plan = 0;
    double best = 0;
    CLFFT(clfftCreateDefaultPlan, &plan, gpu.context, description_dimensions(d), d->lengths);
    CLFFT(clfftSetPlanPrecision, plan, d->precision == CLLUCAS_FFT_DOUBLE ? DOUBLE : SINGLE);
    CLFFT(clfftSetResultLocation, plan, OUT_OF_PLACE);
    CLFFT(clfftSetPlanBatchSize, plan, d->batch);
    CLFFT(clfftBakePlan, plan, 1, &gpu.queue, NULL, NULL);
    TIME(best,
         CLFFT(clfftEnqueueTransform, plan, FORWARD, 1, &gpu.queue, 0, NULL, NULL, &input, &output,
               NULL),
         check(clFinish(gpu.queue), "clFinish"))
    CLFFT(clfftDestroyPlan, &plan);
    return best;
}

static int plan_cufft(const cllucas_fft_description *d, int type) {
    enum { IN_DOUBLES = 0x40 };
    int plan = 0, lengths[3];
    for (int i = 0; i < description_dimensions(d); i++)
        lengths[i] = (int)d->lengths[description_dimensions(d) - 1 - i];
    CUFFT(cufftPlanMany, &plan, description_dimensions(d), lengths, NULL, 1, 0, NULL, 1, 0,
          type + (d->precision == CLLUCAS_FFT_DOUBLE ? IN_DOUBLES : 0), (int)d->batch);
    return plan;
}

static double time_cufft_plan(int plan, int direction) {
    double best = 0;
    TIME(best, CUFFT(cufftXtExec, plan, cuda_input, cuda_output, direction),
         CUDA(cudaStreamSynchronize, NULL))
    CUFFT(cufftDestroy, plan);
    return best;
}

static double time_cufft(const cllucas_fft_description *d) {
    enum { COMPLEX = 0x29, FROM_REAL = 0x2a, TO_REAL = 0x2c, FORWARD = -1, INVERSE = 1 };
    const double there = time_cufft_plan(
        plan_cufft(d, d->kind == CLLUCAS_FFT_COMPLEX ? COMPLEX : FROM_REAL), FORWARD);
    return there +
           (description_is_convolution(d) ? time_cufft_plan(plan_cufft(d, TO_REAL), INVERSE) : 0);
}

static void make_buffers(void) {
    enum { HOST_TO_DEVICE = 1 };
    float *noise = allocate(BATCH_BYTES, 1); /* these are ordinary numbers as doubles too */
    for (size_t i = 0; i < BATCH_BYTES / sizeof *noise; i++) noise[i] = (float)(2 * drand48() - 1);
    input = session_buffer(&gpu, BATCH_BYTES, noise);
    output = session_buffer(&gpu, BATCH_BYTES, NULL);
    kernel = session_buffer(&gpu, BATCH_BYTES, noise);
    check(gpu.failed, gpu.why.text);
    CUDA(cudaMalloc, &cuda_input, (size_t)BATCH_BYTES);
    CUDA(cudaMalloc, &cuda_output, (size_t)BATCH_BYTES);
    CUDA(cudaMemcpy, cuda_input, noise, (size_t)BATCH_BYTES, HOST_TO_DEVICE);
    free(noise);
}

/* A convolution's spectrum is larger than its result, and cuFFT needs room for it. */
static size_t batch_that_fits(cllucas_fft_description d) {
    const cllucas_fft_description transform = {
        d.kind == CLLUCAS_FFT_COMPLEX ? d.kind : CLLUCAS_FFT_REAL, d.precision,
        .lengths = {d.lengths[0], d.lengths[1], d.lengths[2]}};
    return BATCH_BYTES / description_sizes(&transform).spectrum_bytes;
}

static void compare(cllucas_fft_description d) {
    const size_t *n = d.lengths;
    if (d.batch == 0) d.batch = batch_that_fits(d);
    const bool suits_clfft = d.kind == CLLUCAS_FFT_COMPLEX && is_fast_length((int)n[0]);
    printf("%-12s %-14s %-9s %8zu", KINDS[d.kind],
           label_of(n[2]   ? "%zux%zux%zu"
                    : n[1] ? "%zux%zu"
                           : "%zu",
                    n[0], n[1], n[2])
               .text,
           d.precision == CLLUCAS_FFT_DOUBLE ? "double" : "single", d.batch);
    printf(" %10.1f", time_ours(&d));
    printf(" %10s", suits_clfft ? label_of("%.1f", time_clfft(&d)).text : "-");
    printf(" %10.1f\n", time_cufft(&d));
    fflush(stdout);
}

int main(int count, char **arguments) {
    device_info device;
    failure why;
    check(!device_find(NULL, true, &device, &why), why.text);
    session_open(&gpu, &device);
    make_buffers();
    const char *only = count > 1 ? arguments[1] : NULL;
    const bool needs_clfft = !only || strcmp(only, KINDS[CLLUCAS_FFT_COMPLEX]) == 0;
    if (needs_clfft) CLFFT(clfftSetup, NULL);

    time_cufft(
        &(cllucas_fft_description){.lengths = {64}, .batch = BATCH_BYTES / 512}); /* to warm up */
    printf("%-12s %-14s %-9s %8s %10s %10s %10s\n", "kind", "shape", "precision", "batch",
           "cllucas", "clFFT", "cuFFT");
    for (size_t i = 0; i < 2 * COUNT_OF(CASES); i++) {
        cllucas_fft_description d = CASES[i / 2];
        d.precision = i % 2;
        if (!only || strcmp(only, KINDS[d.kind]) == 0) compare(d);
    }
    if (needs_clfft) CLFFT(clfftTeardown, NULL);
    return 0;
}
