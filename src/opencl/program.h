/* Building programs, and caching their binaries for each device and driver. */
#pragma once

#include "opencl/session.h"

enum { PROGRAM_MAX_KERNELS = 16 };
enum { BUILD_PATIENCE = 10 }; /* times the limit on any other call */

typedef struct {
    cl_program handle;
    label key; /* names the source, the options, the device and the driver */
    bool is_cached;
    uint32_t binary_crc; /* if it is */
    cl_kernel kernels[PROGRAM_MAX_KERNELS];
    size_t kernel_count;
} program;

/* Takes the program from the cache, or else builds it. A failure to build fails the session. */
void program_open(program *p, session *s, const char *source, const char *options);

/* The same in two steps, for a caller that has work to start beside a build. */
void program_find(program *p, session *s, const char *source, const char *options);
void program_complete(program *p, session *s, const char *source, const char *options);

void program_close(program *p); /* releases its kernels too */

cl_kernel program_kernel(program *p, session *s, const char *name);

bool program_save_in_cache(program *p, failure *why);

/* Whether this very binary, and not just its source, has agreed with GMP. */
bool program_is_checked(const program *p);
bool program_record_as_checked(const program *p, failure *why); /* once it is in the cache */
