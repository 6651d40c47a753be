#include "fft/library/description.h"

#include "base/memory.h"
#include "kernels/library/pass.h"

#include <stdio.h>

int description_dimensions(const cllucas_fft_description *d) {
    return d->lengths[2] ? 3 : d->lengths[1] ? 2 : 1;
}

size_t description_batch(const cllucas_fft_description *d) { return LARGER(d->batch, 1); }

size_t description_part_bytes(const cllucas_fft_description *d) {
    return d->precision == CLLUCAS_FFT_DOUBLE ? sizeof(cl_double) : sizeof(cl_float);
}

bool description_is_convolution(const cllucas_fft_description *d) {
    return d->kind == CLLUCAS_FFT_CYCLIC_CONVOLUTION || d->kind == CLLUCAS_FFT_PADDED_CONVOLUTION;
}

/* Counted in floating point, which cannot wrap round. */
static bool check_lengths(const cllucas_fft_description *d, failure *why) {
    const size_t least = d->kind == CLLUCAS_FFT_DCT_I ? 2 : 1;
    double points = 1;
    for (int axis = 0; axis < description_dimensions(d); axis++) {
        if (d->lengths[axis] < least)
            return fail_input(why, "lengths[%d] is %zu, but must be at least %zu", axis,
                              d->lengths[axis], least);
        points *= (double)d->lengths[axis] + (d->kind == CLLUCAS_FFT_PADDED_CONVOLUTION && axis < 2
                                                  ? (double)d->kernel_lengths[axis] - 1
                                                  : 0);
    }
    if (points > CLLUCAS_FFT_MAX_POINTS)
        return fail_input(
            why, "a transform of %.0f points, with any padding, is past the limit of 2^26", points);
    return points * (double)description_batch(d) <= CLLUCAS_FFT_MAX_BATCH_POINTS ||
           fail_input(why, "a batch of %zu has more than 2^28 points; split it", d->batch);
}

static bool check_kernel(const cllucas_fft_description *d, failure *why) {
    const bool convolves = description_is_convolution(d);
    if (convolves && d->lengths[2])
        return fail_input(why, "a convolution has one or two dimensions");
    for (int axis = 0; axis < 2; axis++) {
        const size_t length = d->kernel_lengths[axis];
        if ((length > 0) != (convolves && axis < description_dimensions(d)))
            return fail_input(why, "kernel_lengths needs one length for each dimension of a "
                                   "convolution, and must otherwise be 0");
        if (d->kind == CLLUCAS_FFT_CYCLIC_CONVOLUTION && length > d->lengths[axis])
            return fail_input(why, "the kernel is larger than the data; use a padded convolution");
    }
    return true;
}

bool description_check(const cllucas_fft_description *d, failure *why) {
    if (!d) return fail_input(why, "the description is NULL");
    if ((unsigned)d->kind > CLLUCAS_FFT_PADDED_CONVOLUTION ||
        (unsigned)d->precision > CLLUCAS_FFT_DOUBLE || (unsigned)d->layout > CLLUCAS_FFT_PLANAR)
        return fail_input(why, "the kind, precision or layout is none of those in cllucas/fft.h");
    if (d->kind == CLLUCAS_FFT_REAL && d->layout == CLLUCAS_FFT_PLANAR && d->in_place)
        return fail_input(why, "a real transform in place needs the interleaved layout");
    return check_kernel(d, why) && check_lengths(d, why);
}

static int complex_format(const cllucas_fft_description *d) {
    return d->layout == CLLUCAS_FFT_PLANAR ? FORMAT_PLANAR : FORMAT_INTERLEAVED;
}

array_layout description_signal(const cllucas_fft_description *d) {
    const int width = (int)d->lengths[0];
    const bool padded = d->kind == CLLUCAS_FFT_REAL && d->in_place;
    return (array_layout){d->kind == CLLUCAS_FFT_COMPLEX ? complex_format(d) : FORMAT_REAL, width,
                          padded ? 2 * (width / 2 + 1) : width};
}

array_layout description_spectrum(const cllucas_fft_description *d) {
    const int half = (int)d->lengths[0] / 2 + 1;
    return d->kind == CLLUCAS_FFT_REAL ? (array_layout){complex_format(d), half, half}
                                       : description_signal(d);
}

static size_t array_bytes(const cllucas_fft_description *d, array_layout array) {
    const size_t rows = LARGER(d->lengths[1], 1) * LARGER(d->lengths[2], 1) * description_batch(d);
    return rows * (size_t)array.row_pitch * (array.format == FORMAT_INTERLEAVED ? 2 : 1) *
           description_part_bytes(d);
}

cllucas_fft_sizes description_sizes(const cllucas_fft_description *d) {
    return (cllucas_fft_sizes){
        array_bytes(d, description_signal(d)), array_bytes(d, description_spectrum(d)),
        d->kernel_lengths[0] * LARGER(d->kernel_lengths[1], 1) * description_part_bytes(d)};
}

cllucas_fft_status report_failure(cllucas_fft_status status, const failure *why,
                                  cllucas_fft_error *error) {
    if (error)
        snprintf(error->message, sizeof error->message, "%.*s", (int)sizeof error->message - 1,
                 why->text);
    return status;
}

cllucas_fft_status report_opencl(cl_int code, const char *action, cllucas_fft_error *error) {
    failure why;
    if (cl_succeeded(code, action, &why)) return CLLUCAS_FFT_SUCCESS;
    const bool lacks_memory = code == CL_OUT_OF_HOST_MEMORY || code == CL_INVALID_BUFFER_SIZE ||
                              code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return report_failure(lacks_memory ? CLLUCAS_FFT_OUT_OF_MEMORY : CLLUCAS_FFT_OPENCL_ERROR, &why,
                          error);
}
