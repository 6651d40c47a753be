/* Fast Fourier transforms and convolutions on an OpenCL device.
 *
 *     cllucas_fft_description wanted = {.lengths = {1024, 512}};
 *     cllucas_fft_error error;
 *     cllucas_fft_plan *plan;
 *     if (cllucas_fft_create(&wanted, context, device, &plan, &error) ||
 *         cllucas_fft_forward(plan, queue, &input, &output, 0, NULL, NULL, &error))
 *         puts(error.message);
 *     cllucas_fft_destroy(plan);
 *
 * Build with `pkg-config --cflags --libs cllucas-fft`, or in CMake with find_package(cllucas) and
 * the target cllucas::fft. The library never prints, exits or touches a file.
 *
 * ORDER. Arrays are dense, and x varies fastest: point (x, y, z) of item b of a batch is number
 * x + width * (y + height * (z + depth * b)). Frequencies are in the usual order, with 0 first.
 *
 * SCALING. The forward transform is not scaled: X[k] = sum of x[n] exp(-2 pi i n k / N). The
 * inverse is divided so as to undo it: inverse(forward(x)) = x, for every kind.
 *
 * LENGTHS may be anything. Those whose prime factors are 13 or less are the fastest. A factor from
 * 17 to 127 costs more the larger it is. With one beyond that, a transform takes about five times
 * as long, and needs scratch space of up to five times the data. For a DCT-I of N points, it is the
 * factors of N - 1 that count. */
#ifndef CLLUCAS_FFT_H
#define CLLUCAS_FFT_H

#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

#define CLLUCAS_FFT_MAX_POINTS ((size_t)1 << 26)       /* in one transform */
#define CLLUCAS_FFT_MAX_BATCH_POINTS ((size_t)1 << 28) /* in all those of a batch */

typedef enum {
    /* Complex to complex. */
    CLLUCAS_FFT_COMPLEX,

    /* Real to complex, and back. The spectrum is Hermitian, so only the first width / 2 + 1
     * numbers of each row are kept. In place, each row of reals is padded to as much room, which
     * is 2 * (width / 2 + 1) reals. */
    CLLUCAS_FFT_REAL,

    /* Real to real: the transform of data that is even about its first and last points, which
     * FFTW calls REDFT00. Each length N must be at least 2.
     * X[k] = x[0] + (-1)^k x[N - 1] + 2 * sum over 0 < n < N - 1 of x[n] cos(pi n k / (N - 1)). */
    CLLUCAS_FFT_DCT_I,

    /* Real data in one or two dimensions, convolved with a real kernel whose centre is its point
     * c = kernel_lengths / 2, rounded down. The result has the size of the data and is not
     * shifted: result[n] = sum over k of kernel[k] data[n + c - k]. Past its edges the data
     * repeats (cyclic; the kernel may be no larger than the data) or is zero (padded). */
    CLLUCAS_FFT_CYCLIC_CONVOLUTION,
    CLLUCAS_FFT_PADDED_CONVOLUTION
} cllucas_fft_kind;

typedef enum { CLLUCAS_FFT_SINGLE, CLLUCAS_FFT_DOUBLE } cllucas_fft_precision;

/* Complex numbers are pairs in one buffer, or their real and imaginary parts are in two. */
typedef enum { CLLUCAS_FFT_INTERLEAVED, CLLUCAS_FFT_PLANAR } cllucas_fft_layout;

/* Fields that are left zero mean: complex, single precision, interleaved, one item, out of place.
 */
typedef struct {
    cllucas_fft_kind kind;
    cllucas_fft_precision precision;
    cllucas_fft_layout layout;
    size_t lengths[3]; /* width, height, depth; 0 for dimensions that there are not */
    size_t batch;
    int in_place;             /* a planar real transform cannot be */
    size_t kernel_lengths[2]; /* of a convolution: one for each of `lengths` */
} cllucas_fft_description;

typedef enum {
    CLLUCAS_FFT_SUCCESS,
    CLLUCAS_FFT_BAD_ARGUMENT,
    CLLUCAS_FFT_UNSUPPORTED, /* by this device, as double precision may be */
    CLLUCAS_FFT_OUT_OF_MEMORY,
    CLLUCAS_FFT_OPENCL_ERROR
} cllucas_fft_status;

/* Each function that can fail takes one of these last, or NULL, and fills it in if it does. */
typedef struct {
    char message[1024];
} cllucas_fft_error;

/* The least size of each buffer. A planar side has two of that size. In place, both are the same.
 */
typedef struct {
    size_t signal_bytes;   /* what forward reads and inverse writes; a convolution's data */
    size_t spectrum_bytes; /* what forward writes and inverse reads; a convolution's result */
    size_t kernel_bytes;
} cllucas_fft_sizes;

cllucas_fft_status cllucas_fft_get_sizes(const cllucas_fft_description *description,
                                         cllucas_fft_sizes *sizes, cllucas_fft_error *error);

/* A plan owns its kernels, tables and scratch space. Making one can take some seconds. Different
 * plans may be used at once, but the calls on one plan, and the work that they queue, must not
 * overlap. One in-order queue sees to the latter; otherwise use the events. */
typedef struct cllucas_fft_plan cllucas_fft_plan;

cllucas_fft_status cllucas_fft_create(const cllucas_fft_description *description,
                                      cl_context context, cl_device_id device,
                                      cllucas_fft_plan **plan, cllucas_fft_error *error);

/* Accepts NULL. Work that is already queued will still be done. */
void cllucas_fft_destroy(cllucas_fft_plan *plan);

/* The plan's whole program, in OpenCL C 1.2. The text lasts as long as the plan. */
const char *cllucas_fft_source(const cllucas_fft_plan *plan);

/* These three queue their work and return, with events as in clEnqueueNDRangeKernel.
 *
 * `input` and `output` each point to one buffer, or for planar numbers to two: real, imaginary.
 * In place, give the same buffers for both. Out of place they must not overlap, and the input is
 * left as it was. In two or three dimensions the output holds partial results too, so it should not
 * be CL_MEM_WRITE_ONLY.
 *
 * A transform may take several launches, and `done` is the event of the last. Profiling it times
 * that launch alone: to time the whole, use the host's clock around clFinish. */
cllucas_fft_status cllucas_fft_forward(cllucas_fft_plan *plan, cl_command_queue queue,
                                       const cl_mem *input, const cl_mem *output,
                                       cl_uint wait_count, const cl_event *wait_list,
                                       cl_event *done, cllucas_fft_error *error);

cllucas_fft_status cllucas_fft_inverse(cllucas_fft_plan *plan, cl_command_queue queue,
                                       const cl_mem *input, const cl_mem *output,
                                       cl_uint wait_count, const cl_event *wait_list,
                                       cl_event *done, cllucas_fft_error *error);

/* One kernel serves the whole batch. NULL means the same as last time, which saves a transform. */
cllucas_fft_status cllucas_fft_convolve(cllucas_fft_plan *plan, cl_command_queue queue, cl_mem data,
                                        cl_mem kernel, cl_mem result, cl_uint wait_count,
                                        const cl_event *wait_list, cl_event *done,
                                        cllucas_fft_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
