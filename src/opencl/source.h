/* Putting together a program's source. */
#ifndef CLLUCAS_OPENCL_SOURCE_H
#define CLLUCAS_OPENCL_SOURCE_H

#include "base/text_builder.h"

#include <stdint.h>

void source_define(text_builder *out, const char *name, uint32_t value);

/* Copies files of kernels/, whose names are parted by spaces. */
void source_include(text_builder *out, const char *names);

#endif
