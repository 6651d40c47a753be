/* Compiling a program from its source. */
#ifndef CLLUCAS_OPENCL_BUILD_H
#define CLLUCAS_OPENCL_BUILD_H

#include "opencl/api.h"

/* On failure returns NULL, with the compiler's first error in `why`. */
cl_program build_program(cl_context context, cl_device_id device, const char *source,
                         const char *options, failure *why);

#endif
