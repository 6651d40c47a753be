/* What both examples need before they can begin: a queue on the first OpenCL device. */
#ifndef EXAMPLES_OPENCL_H
#define EXAMPLES_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 120
#include <cllucas/fft.h>

#include <stdio.h>
#include <stdlib.h>

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static void check(int code, const char *what) {
    if (code == 0) return;
    fprintf(stderr, "error %d: %s\n", code, what);
    exit(EXIT_FAILURE);
}

static void open_device(void) {
    cl_platform_id platform = NULL;
    cl_int code = CL_SUCCESS;
    check(clGetPlatformIDs(1, &platform, NULL), "no OpenCL driver");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "no OpenCL device");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check(code, "no context");
    queue = clCreateCommandQueue(context, device, 0, &code);
    check(code, "no queue");
}

/* With a copy of `contents`, unless that is NULL. */
static cl_mem make_buffer(size_t size, void *contents) {
    cl_int code = CL_SUCCESS;
    cl_mem buffer =
        clCreateBuffer(context, contents ? CL_MEM_COPY_HOST_PTR : 0, size, contents, &code);
    check(code, "no buffer");
    return buffer;
}

#endif
