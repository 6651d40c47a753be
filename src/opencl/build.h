/* Putting a program's source together, and compiling it. */
#pragma once

#include "base/text.h"
#include "opencl/api.h"

/* The files of kernels/, which cmake/embed.cmake compiles into the program. */
const char *embedded_kernel(const char *name); /* the file must exist */

void source_define(text_builder *out, const char *name, uint32_t value);

/* Copies files of kernels/, whose names are parted by spaces. */
void source_include(text_builder *out, const char *names);

/* On failure returns NULL, with the compiler's first error in `why`. */
cl_program build_program(cl_context context, cl_device_id device, const char *source,
                         const char *options, failure *why);
