/* The library's accuracy and speed on one shape, through its public interface. */
#pragma once

#include "opencl/session.h"

#include <cllucas/fft.h>

typedef struct {
    size_t batch;
    double seconds;   /* for the batch */
    double gigaflops; /* counting 5 N log2 N for each transform, as is usual */
    double error;     /* relative, in the L2 norm, in units of 2^-23 or 2^-52 */
} trial;

/* Forward, complex and out of place, on inputs uniform in [-1, 1]. The batch fills `batch_bytes`.
 */
bool trial_run(const device_info *device, cllucas_fft_description shape, size_t batch_bytes,
               trial *result, failure *why);
