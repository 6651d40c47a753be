/* The names and facts that differ between systems: here, Windows 10 and later. */
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdio.h>

typedef void *descriptor; /* the HANDLE of an open file or pipe */
typedef void *process_handle;
#define NO_FILE NULL

#define PRINTF_DIALECT __MINGW_PRINTF_FORMAT
#define LONGEST_PATH 4096
#define FOLDER_SEPARATORS "\\/"
#define PYTHON_COMMAND "py"
#define SYSTEM_NAME "Windows"
#define PRIMENET_PORT 4 /* how a result names this system */

#define NVML_LIBRARY "nvml.dll"
#define NVIDIA_OPENCL_LIBRARY NULL /* its installer always registers it */
#define DRIVER_ADVICE                                                                              \
    "Install the graphics driver from your card's maker, NVIDIA, AMD or Intel; the one that "      \
    "Windows Update brings may lack OpenCL"

/* MinGW's own set off the warning of conversions to float. */
#undef isnan
#undef isinf
#undef isfinite
#undef signbit
#define isnan __builtin_isnan
#define isinf __builtin_isinf
#define isfinite __builtin_isfinite
#define signbit __builtin_signbit

/* The C libraries of other systems have these. */
char *strsep(char **rest, const char *separators);
char *strndup(const char *text, size_t most);
void *memmem(const void *whole, size_t whole_size, const void *part, size_t part_size);
