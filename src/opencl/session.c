#include "opencl/session.h"

#include "base/clock.h"
#include "base/deadline.h"

#include <math.h>

/* NVIDIA's driver (580) writes outside a buffer of 12 GB when it fills it, whether at once or in
 * parts. So only a buffer's start is filled, and the rest is copied from there. */
enum { LARGEST_FILL_BYTES = 1 << 30 };

bool session_check(session *s, cl_int code, const char *action) {
    deadline_clear();
    if (!s->failed) s->failed = !cl_succeeded(code, action, &s->why);
    return !s->failed;
}

/* Runs one OpenCL call under the hang deadline, unless the session has failed. */
#define CALL(s, action, call)                                                                      \
    (!(s)->failed && (deadline_set("trying to " action, 1), session_check(s, call, action)))

static struct {
    cl_device_id device;
    cl_context context;
} kept;

void session_release_kept_context(void) {
    if (!kept.context) return;
    deadline_set("closing the device", 1);
    clReleaseContext(kept.context);
    deadline_clear();
    kept.context = NULL;
}

static cl_context take_context(cl_device_id device, cl_int *code) {
    cl_context context = kept.context;
    kept.context = NULL;
    return context ? context : clCreateContext(NULL, 1, &device, NULL, NULL, code);
}

static void open_with(session *s, const device_info *device, cl_command_queue_properties features) {
    *s = (session){.device = *device};
    cl_int code = CL_SUCCESS;
    if (kept.device != device->id) session_release_kept_context();
    (void)(CALL(s, "open the device", (s->context = take_context(device->id, &code), code)) &&
           CALL(s, "open a queue",
                (s->queue = clCreateCommandQueue(s->context, device->id, features, &code), code)));
}

void session_open(session *s, const device_info *device) { open_with(s, device, 0); }

void session_open_timed(session *s, const device_info *device) {
    open_with(s, device, CL_QUEUE_PROFILING_ENABLE);
}

void session_open_beside(session *s, const session *other) {
    *s = (session){.device = other->device, .failed = other->failed, .why = other->why};
    cl_int code = CL_SUCCESS;
    if (CALL(s, "share the device", clRetainContext(other->context))) s->context = other->context;
    (void)CALL(s, "open a queue",
               (s->queue = clCreateCommandQueue(s->context, s->device.id, 0, &code), code));
}

void session_close(session *s) {
    if (s->queue) session_finish(s);
    session_take_busy_seconds(s);
    /* Nothing can be done about a failure to release. */
    deadline_set("closing the device", 1);
    for (size_t i = 0; i < s->owned_count; i++) {
        if (s->owned[i].mapped)
            clEnqueueUnmapMemObject(s->queue, s->owned[i].buffer, s->owned[i].mapped, 0, NULL,
                                    NULL);
    }
    if (s->queue) clFinish(s->queue);
    for (size_t i = 0; i < s->owned_count; i++) clReleaseMemObject(s->owned[i].buffer);
    if (s->queue) clReleaseCommandQueue(s->queue);
    if (s->context) clReleaseContext(s->context);
    deadline_clear();
}

void session_close_for_next(session *s) {
    session_finish(s);
    if (!s->failed) {
        session_release_kept_context();
        kept.device = s->device.id;
        kept.context = s->context;
        s->context = NULL;
    }
    session_close(s);
}

static cl_mem create_buffer(session *s, cl_mem_flags flags, size_t size) {
    cl_int code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    cl_mem buffer = NULL;
    if (s->owned_count == SESSION_MAX_BUFFERS) session_check(s, code, "allocate a buffer");
    if (CALL(s, "allocate a buffer",
             (buffer = clCreateBuffer(s->context, flags, size, NULL, &code), code)))
        s->owned[s->owned_count++].buffer = buffer;
    return buffer;
}

cl_mem session_buffer(session *s, size_t size, const void *contents) {
    cl_mem buffer = create_buffer(s, CL_MEM_READ_WRITE, size);
    if (contents) {
        (void)CALL(
            s, "write to the device",
            clEnqueueWriteBuffer(s->queue, buffer, CL_TRUE, 0, size, contents, 0, NULL, NULL));
    } else {
        session_clear(s, buffer, size);
    }
    return buffer;
}

void *session_pinned(session *s, size_t size) {
    cl_mem buffer = create_buffer(s, CL_MEM_ALLOC_HOST_PTR, size);
    cl_int code = CL_SUCCESS;
    void *mapped = NULL;
    if (CALL(s, "map a buffer",
             (mapped = clEnqueueMapBuffer(s->queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                          size, 0, NULL, NULL, &code),
              code)))
        s->owned[s->owned_count - 1].mapped = mapped;
    return mapped;
}

void session_write(session *s, cl_mem to, const void *from, size_t size) {
    (void)CALL(s, "write to the device",
               clEnqueueWriteBuffer(s->queue, to, CL_FALSE, 0, size, from, 0, NULL, NULL));
}

void session_read(session *s, void *to, cl_mem from, size_t size) {
    (void)CALL(s, "read from the device",
               clEnqueueReadBuffer(s->queue, from, CL_FALSE, 0, size, to, 0, NULL, NULL));
}

void session_copy(session *s, cl_mem to, cl_mem from, size_t size) {
    (void)CALL(s, "copy a buffer",
               clEnqueueCopyBuffer(s->queue, from, to, 0, 0, size, 0, NULL, NULL));
}

void session_clear(session *s, cl_mem buffer, size_t size) {
    static const cl_uint zero = 0;
    const size_t filled = SMALLER(size, LARGEST_FILL_BYTES);
    (void)CALL(s, "clear a buffer",
               clEnqueueFillBuffer(s->queue, buffer, &zero, sizeof zero, 0, filled, 0, NULL, NULL));
    for (size_t done = filled; done < size; done += filled) {
        (void)CALL(s, "clear a buffer",
                   clEnqueueCopyBuffer(s->queue, buffer, buffer, 0, done,
                                       SMALLER(size - done, filled), 0, NULL, NULL));
    }
}

void session_launch(session *s, cl_kernel kernel, group_counts groups, size_t threads,
                    const bytes_view *arguments, size_t count) {
    for (cl_uint i = 0; i < count; i++) {
        (void)CALL(s, "pass an argument",
                   clSetKernelArg(kernel, i, arguments[i].size, arguments[i].data));
    }
    const size_t total[] = {groups.x * threads, groups.y, groups.z}, group[] = {threads, 1, 1};
    const cl_uint dimensions = groups.y * groups.z > 1 ? 3 : 1;
    cl_event launch = NULL;
    (void)CALL(s, "launch a kernel",
               clEnqueueNDRangeKernel(s->queue, kernel, dimensions, NULL, total, group, 0, NULL,
                                      s->times_launches ? &launch : NULL));
    if (!launch) return;
    s->launches = grow(s->launches, s->launch_count, sizeof(cl_event));
    s->launches[s->launch_count++] = launch;
}

static cl_ulong nanoseconds_at(session *s, cl_event launch, cl_profiling_info moment) {
    cl_ulong time = 0;
    (void)CALL(s, "time a kernel",
               clGetEventProfilingInfo(launch, moment, sizeof time, &time, NULL));
    return time;
}

double session_take_busy_seconds(session *s) {
    double seconds = 0;
    for (size_t i = 0; i < s->launch_count; i++) {
        const cl_ulong start = nanoseconds_at(s, s->launches[i], CL_PROFILING_COMMAND_START);
        const cl_ulong end = nanoseconds_at(s, s->launches[i], CL_PROFILING_COMMAND_END);
        if (end > start) seconds += (double)(end - start) / 1e9;
        session_check(s, clReleaseEvent(s->launches[i]), "time a kernel");
    }
    free(s->launches);
    s->launches = NULL;
    s->launch_count = 0;
    return s->failed ? 0 : seconds;
}

cl_event session_mark(session *s) {
    cl_event mark = NULL;
    (void)(CALL(s, "mark the queue", clEnqueueMarkerWithWaitList(s->queue, 0, NULL, &mark)) &&
           CALL(s, "start the queue", clFlush(s->queue)));
    return mark;
}

/* NVIDIA's blocking calls spin, so poll; by default less often as the wait goes on. */
void session_await(session *s, cl_event *mark, double poll_seconds) {
    if (!*mark) return;
    const double start = clock_seconds();
    cl_int state = CL_QUEUED, code = CL_SUCCESS;
    deadline_set("running kernels", 1);
    while (!s->failed) {
        code = clGetEventInfo(*mark, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        if (code != CL_SUCCESS || state <= CL_COMPLETE) break;
        clock_sleep(poll_seconds > 0 ? poll_seconds
                                     : fmin(2e-3, 20e-6 + (clock_seconds() - start) / 4));
    }
    if (code == CL_SUCCESS && state < 0) code = state;
    const cl_int released = clReleaseEvent(*mark);
    session_check(s, code != CL_SUCCESS ? code : released, "run the kernels");
    *mark = NULL;
}

void session_finish(session *s) {
    cl_event mark = session_mark(s);
    session_await(s, &mark, 0);
}

void session_spin(session *s) { (void)CALL(s, "run the kernels", clFinish(s->queue)); }
