#include "opencl/build.h"

#include <stdlib.h>
#include <string.h>

void source_define(text_builder *out, const char *name, uint32_t value) {
    text_add(out, "#define %s %u\n", name, value);
}

void source_include(text_builder *out, const char *names) {
    label list = label_of("%s", names);
    for (char *rest = list.text; rest;) {
        const char *name = strsep(&rest, " ");
        text_add(out, "#line 1 \"%s\"\n%s", name, embedded_kernel(name));
    }
}

static void add_build_log(cl_program program, cl_device_id device, failure *why) {
    size_t size = 0;
    if (clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) != CL_SUCCESS)
        return;
    char *log = calloc(size + 1, 1);
    if (log && clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL) ==
                   CL_SUCCESS) {
        const char *error = strstr(log, "error");
        fail(why, "%s: %s", why->text, error ? error : log);
    }
    free(log);
}

cl_program build_program(cl_context context, cl_device_id device, const char *source,
                         const char *options, failure *why) {
    cl_int code = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
    if (code == CL_SUCCESS) code = clBuildProgram(program, 1, &device, options, NULL, NULL);
    if (cl_succeeded(code, "build the kernels", why)) return program;
    if (program) {
        add_build_log(program, device, why);
        clReleaseProgram(program);
    }
    return NULL;
}
