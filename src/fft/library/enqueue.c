/* Running a plan on the caller's buffers. */
#include "fft/library/enqueue.h"

#include "base/memory.h"

static cl_int launch(cllucas_fft_plan *plan, int number, queueing q) {
    const step *s = &plan->schedule.steps[number];
    const cl_mem arguments[] = {plan->buffers[s->from][0], plan->buffers[s->from][1],
                                plan->buffers[s->to][0], plan->buffers[s->to][1],
                                plan->buffers[TABLES][0]};
    for (cl_uint i = 0; i < COUNT_OF(arguments); i++) {
        const cl_int code = clSetKernelArg(plan->kernels[number], i, sizeof(cl_mem), &arguments[i]);
        if (code != CL_SUCCESS) return code;
    }
    const size_t threads = (size_t)s->pass.threads, total = threads * (size_t)pass_groups(&s->pass);
    return clEnqueueNDRangeKernel(q.queue, plan->kernels[number], 1, NULL, &total, &threads,
                                  q.wait_count, q.wait_list, q.done);
}

static int next_step(const schedule *s, int after, route first, route last) {
    int i = after + 1;
    while (i < s->step_count && (s->steps[i].route < first || s->steps[i].route > last)) i++;
    return i;
}

/* An event holds a launch back a little, so steps are chained with them only where need be. */
cl_int plan_enqueue(cllucas_fft_plan *plan, route first, route last, queueing q) {
    const schedule *s = &plan->schedule;
    cl_command_queue_properties properties = 0;
    cl_int code =
        clGetCommandQueueInfo(q.queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    const bool chained = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    cl_event before = NULL;
    for (int i = next_step(s, -1, first, last); code == CL_SUCCESS && i < s->step_count;) {
        const int next = next_step(s, i, first, last);
        cl_event after = NULL;
        code = launch(plan, i,
                      (queueing){q.queue, q.wait_count, q.wait_list,
                                 next == s->step_count ? q.done
                                 : chained             ? &after
                                                       : NULL});
        if (before) clReleaseEvent(before);
        before = after;
        q.wait_count = before != NULL;
        q.wait_list = before ? &before : NULL;
        i = next;
    }
    return code;
}

static cl_mem_flags forbidden_flags(const schedule *s, route way, role r) {
    cl_mem_flags flags = 0;
    for (const step *each = s->steps; each < s->steps + s->step_count; each++) {
        if (each->route == way && each->from == r) flags |= CL_MEM_WRITE_ONLY;
        if (each->route == way && each->to == r) flags |= CL_MEM_READ_ONLY;
    }
    return flags;
}

static bool take_buffers(cllucas_fft_plan *plan, route way, role r, const cl_mem *buffers,
                         int format, size_t needed, failure *why) {
    static const char *const NAMES[] = {"input", "output", "kernel"};
    plan->buffers[r][1] = NULL;
    for (int i = 0; i < (format == FORMAT_PLANAR ? 2 : 1); i++) {
        size_t size = 0;
        cl_mem_flags flags = 0;
        if (!buffers || !buffers[i] ||
            clGetMemObjectInfo(buffers[i], CL_MEM_SIZE, sizeof size, &size, NULL) != CL_SUCCESS ||
            clGetMemObjectInfo(buffers[i], CL_MEM_FLAGS, sizeof flags, &flags, NULL) != CL_SUCCESS)
            return fail_input(why, "the %s%s is no buffer", NAMES[r], i ? "'s imaginary part" : "");
        if (flags & forbidden_flags(&plan->schedule, way, r))
            return fail_input(why, "this plan must %s the %s; make it with CL_MEM_READ_WRITE",
                              flags & CL_MEM_READ_ONLY ? "write to" : "read from", NAMES[r]);
        if (size < needed)
            return fail_input(why, "the %s has %zu bytes, but needs %zu; see cllucas_fft_get_sizes",
                              NAMES[r], size, needed);
        plan->buffers[r][i] = buffers[i];
    }
    return plan->buffers[r][0] != plan->buffers[r][1] ||
           fail_input(why, "the %s's real and imaginary parts need a buffer each", NAMES[r]);
}

static bool check_places(const cllucas_fft_plan *plan, failure *why) {
    const cl_mem *input = plan->buffers[INPUT], *output = plan->buffers[OUTPUT];
    if (plan->description.in_place)
        return (input[0] == output[0] && input[1] == output[1]) ||
               fail_input(why, "the plan is in place, so the output must be the input");
    return (input[0] != output[0] && input[0] != output[1] && input[1] != output[0] &&
            (!input[1] || input[1] != output[1])) ||
           fail_input(why, "the output is the input, so the plan needs `in_place`");
}

static bool take_arguments(cllucas_fft_plan *plan, route way, cl_command_queue queue,
                           const cl_mem *input, const cl_mem *output, failure *why) {
    if (!plan || !queue) return fail_input(why, "the plan or the queue is NULL");
    const cllucas_fft_description *d = &plan->description;
    if (description_is_convolution(d) != (way == ROUTE_CONVOLVE))
        return fail_input(why, "cllucas_fft_convolve is for convolutions, and the other two calls "
                               "are for all other plans");
    const cllucas_fft_sizes sizes = description_sizes(d);
    const bool back = way == ROUTE_INVERSE;
    return take_buffers(plan, way, back ? OUTPUT : INPUT, back ? output : input,
                        description_signal(d).format, sizes.signal_bytes, why) &&
           take_buffers(plan, way, back ? INPUT : OUTPUT, back ? input : output,
                        description_spectrum(d).format, sizes.spectrum_bytes, why) &&
           check_places(plan, why);
}

static cllucas_fft_status transform(cllucas_fft_plan *plan, route way, const cl_mem *input,
                                    const cl_mem *output, queueing q, cllucas_fft_error *error) {
    failure why;
    if (!take_arguments(plan, way, q.queue, input, output, &why))
        return report_failure(CLLUCAS_FFT_BAD_ARGUMENT, &why, error);
    return report_opencl(plan_enqueue(plan, way, way, q), "queue the transform", error);
}

cllucas_fft_status cllucas_fft_forward(cllucas_fft_plan *plan, cl_command_queue queue,
                                       const cl_mem *input, const cl_mem *output,
                                       cl_uint wait_count, const cl_event *wait_list,
                                       cl_event *done, cllucas_fft_error *error) {
    return transform(plan, ROUTE_FORWARD, input, output,
                     (queueing){queue, wait_count, wait_list, done}, error);
}

cllucas_fft_status cllucas_fft_inverse(cllucas_fft_plan *plan, cl_command_queue queue,
                                       const cl_mem *input, const cl_mem *output,
                                       cl_uint wait_count, const cl_event *wait_list,
                                       cl_event *done, cllucas_fft_error *error) {
    return transform(plan, ROUTE_INVERSE, input, output,
                     (queueing){queue, wait_count, wait_list, done}, error);
}

static bool take_kernel(cllucas_fft_plan *plan, cl_mem kernel, failure *why) {
    if (!kernel) return plan->has_kernel || fail_input(why, "the first convolution needs a kernel");
    return take_buffers(plan, ROUTE_KERNEL, KERNEL, &kernel, FORMAT_REAL,
                        description_sizes(&plan->description).kernel_bytes, why);
}

cllucas_fft_status cllucas_fft_convolve(cllucas_fft_plan *plan, cl_command_queue queue, cl_mem data,
                                        cl_mem kernel, cl_mem result, cl_uint wait_count,
                                        const cl_event *wait_list, cl_event *done,
                                        cllucas_fft_error *error) {
    failure why;
    if (!take_arguments(plan, ROUTE_CONVOLVE, queue, &data, &result, &why) ||
        !take_kernel(plan, kernel, &why))
        return report_failure(CLLUCAS_FFT_BAD_ARGUMENT, &why, error);
    const cl_int code = plan_enqueue(plan, kernel ? ROUTE_KERNEL : ROUTE_CONVOLVE, ROUTE_CONVOLVE,
                                     (queueing){queue, wait_count, wait_list, done});
    plan->has_kernel = code == CL_SUCCESS || !kernel;
    return report_opencl(code, "queue the convolution", error);
}
