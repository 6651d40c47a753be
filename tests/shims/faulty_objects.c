/* Preloaded into the program, to count the OpenCL objects that it makes and releases. The leak
 * sanitizer cannot tell those from the driver's own. OBJECTS_COUNTED turns it on. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static long made, released;

/* PoCL starts a linker for each kernel that it builds, which loads this too and must not report. */
__attribute__((destructor)) static void report(void) {
    if (made == 0) return;
    fprintf(stderr, "shim counted %ld objects, of which %ld are left\n", made, made - released);
}

static void tell_of_contexts(const char *call) {
    if (strstr(call, "Context")) fprintf(stderr, "shim saw %s\n", call);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
#define MAKES(type, name, parameters, arguments)                                                   \
    type name parameters {                                                                         \
        tell_of_contexts(#name);                                                                   \
        made++;                                                                                    \
        return REAL(name) arguments;                                                               \
    }

#define RELEASES(name, type, object)                                                               \
    cl_int name(type object) {                                                                     \
        tell_of_contexts(#name);                                                                   \
        released++;                                                                                \
        return REAL(name)(object);                                                                 \
    }

typedef void(CL_CALLBACK *context_callback)(const char *, const void *, size_t, void *);

MAKES(cl_context, clCreateContext,
      (const cl_context_properties *a, cl_uint b, const cl_device_id *c, context_callback d,
       void *e, cl_int *f),
      (a, b, c, d, e, f))
MAKES(cl_command_queue, clCreateCommandQueue,
      (cl_context a, cl_device_id b, cl_command_queue_properties c, cl_int *d), (a, b, c, d))
MAKES(cl_mem, clCreateBuffer, (cl_context a, cl_mem_flags b, size_t c, void *d, cl_int *e),
      (a, b, c, d, e))
MAKES(cl_program, clCreateProgramWithSource,
      (cl_context a, cl_uint b, const char **c, const size_t *d, cl_int *e), (a, b, c, d, e))
MAKES(cl_program, clCreateProgramWithBinary,
      (cl_context a, cl_uint b, const cl_device_id *c, const size_t *d, const unsigned char **e,
       cl_int *f, cl_int *g),
      (a, b, c, d, e, f, g))
MAKES(cl_kernel, clCreateKernel, (cl_program a, const char *b, cl_int *c), (a, b, c))
MAKES(cl_int, clEnqueueMarkerWithWaitList,
      (cl_command_queue a, cl_uint b, const cl_event *c, cl_event *d), (a, b, c, d))

RELEASES(clReleaseContext, cl_context, context)
RELEASES(clReleaseCommandQueue, cl_command_queue, queue)
RELEASES(clReleaseMemObject, cl_mem, buffer)
RELEASES(clReleaseProgram, cl_program, program)
RELEASES(clReleaseKernel, cl_kernel, kernel)
RELEASES(clReleaseEvent, cl_event, event)
// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
