/* Checking a caller's description, and what follows from it alone. */
#pragma once

#include "opencl/api.h"

#include <cllucas/fft.h>

bool description_check(const cllucas_fft_description *d, failure *why);

/* The rest is for descriptions that have passed. */
int description_dimensions(const cllucas_fft_description *d);
size_t description_batch(const cllucas_fft_description *d);
size_t description_part_bytes(const cllucas_fft_description *d);
bool description_is_convolution(const cllucas_fft_description *d);

/* An array on one side of a transform. */
typedef struct {
    int format;    /* as in kernels/library/pass.h */
    int row_count; /* points of a row */
    int row_pitch; /* and the room that they take */
} array_layout;

array_layout description_signal(const cllucas_fft_description *d);
array_layout description_spectrum(const cllucas_fft_description *d);
cllucas_fft_sizes description_sizes(const cllucas_fft_description *d);

/* Failures, as the library's callers get them. */

/* Each passes `why` on to the caller, and returns the status to give. */
cllucas_fft_status report_failure(cllucas_fft_status status, const failure *why,
                                  cllucas_fft_error *error);
cllucas_fft_status report_opencl(cl_int code, const char *action, cllucas_fft_error *error);
