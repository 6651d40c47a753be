/* Putting together a program's source. */
#ifndef CLLUCAS_OPENCL_SOURCE_H
#define CLLUCAS_OPENCL_SOURCE_H

#include <stdint.h>
#include <stdio.h>

void source_define(FILE *out, const char *name, uint32_t value);

/* Copies files of kernels/, whose names are parted by spaces. */
void source_include(FILE *out, const char *names);

#endif
