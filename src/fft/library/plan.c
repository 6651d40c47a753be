#include "fft/library/enqueue.h"

#include "base/memory.h"
#include "fft/library/description.h"
#include "fft/library/generate.h"
#include "fft/library/routes.h"
#include "opencl/build.h"
#include "opencl/device.h"

#include <stdlib.h>

enum { CPU_THREADS = 32 }; /* a CPU runs a group's threads in turn */

cllucas_fft_status cllucas_fft_get_sizes(const cllucas_fft_description *description,
                                         cllucas_fft_sizes *sizes, cllucas_fft_error *error) {
    failure why;
    if (!description_check(description, &why) || !(sizes || fail_input(&why, "`sizes` is NULL")))
        return report_failure(CLLUCAS_FFT_BAD_ARGUMENT, &why, error);
    *sizes = description_sizes(description);
    return CLLUCAS_FFT_SUCCESS;
}

static cllucas_fft_status build(cllucas_fft_plan *plan, cl_context context, cl_device_id device,
                                cllucas_fft_error *error) {
    failure why;
    plan->source = generate_source(&plan->schedule);
    if (!plan->source) return report_opencl(CL_OUT_OF_HOST_MEMORY, "write the kernels", error);
    plan->program = build_program(context, device, plan->source, "-cl-std=CL1.2 -w", &why);
    if (!plan->program) return report_failure(CLLUCAS_FFT_OPENCL_ERROR, &why, error);
    cl_int code = CL_SUCCESS;
    for (int i = 0; code == CL_SUCCESS && i < plan->schedule.step_count; i++)
        plan->kernels[i] = clCreateKernel(plan->program, label_of("step%d", i).text, &code);
    return report_opencl(code, "find a kernel", error);
}

static cl_int make_buffers(cllucas_fft_plan *plan, cl_context context) {
    const schedule *s = &plan->schedule;
    cl_int code = CL_SUCCESS;
    for (role r = WORK; code == CL_SUCCESS && r < ROLES; r++) {
        if (s->numbers[r] > 0)
            plan->buffers[r][0] =
                clCreateBuffer(context, CL_MEM_READ_WRITE,
                               s->numbers[r] * (size_t)s->limits.number_bytes, NULL, &code);
    }
    return code;
}

static cl_int set_up_tables(cllucas_fft_plan *plan, cl_command_queue queue) {
    const schedule *s = &plan->schedule;
    void *tables = calloc(s->numbers[TABLES], (size_t)s->limits.number_bytes);
    if (!tables) return CL_OUT_OF_HOST_MEMORY;
    schedule_fill_tables(s, tables);
    cl_int code = clEnqueueWriteBuffer(queue, plan->buffers[TABLES][0], CL_TRUE, 0,
                                       s->numbers[TABLES] * (size_t)s->limits.number_bytes, tables,
                                       0, NULL, NULL);
    free(tables);
    if (code == CL_SUCCESS)
        code = plan_enqueue(plan, ROUTE_SET_UP, ROUTE_SET_UP, (queueing){.queue = queue});
    return code == CL_SUCCESS ? clFinish(queue) : code;
}

static cllucas_fft_status furnish(cllucas_fft_plan *plan, cl_context context, cl_device_id device,
                                  cllucas_fft_error *error) {
    cl_int code = make_buffers(plan, context);
    if (code != CL_SUCCESS) return report_opencl(code, "allocate the scratch space", error);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &code);
    if (code == CL_SUCCESS) {
        code = set_up_tables(plan, queue);
        clReleaseCommandQueue(queue);
    }
    return report_opencl(code, "set up the tables", error);
}

static cllucas_fft_status create(const cllucas_fft_description *description, cl_context context,
                                 const device_info *device, uint64_t local_bytes,
                                 cllucas_fft_plan **made, cllucas_fft_error *error) {
    cllucas_fft_plan *plan = calloc(1, sizeof *plan);
    if (!plan) return report_opencl(CL_OUT_OF_HOST_MEMORY, "make a plan", error);
    plan->description = *description;
    schedule_start(
        &plan->schedule,
        (tile_limits){2 * (int)description_part_bytes(description),
                      (int)(device->is_gpu ? local_bytes : SMALLER(local_bytes, CPU_LOCAL_MEMORY)),
                      (int)(device->is_gpu ? device->max_threads
                                           : SMALLER(device->max_threads, CPU_THREADS))});
    routes_add(&plan->schedule, description);

    failure why;
    cllucas_fft_status status =
        plan->schedule.fits ||
                fail(&why, "%s has too little local memory for this length", device->name.text)
            ? build(plan, context, device->id, error)
            : report_failure(CLLUCAS_FFT_UNSUPPORTED, &why, error);
    if (status == CLLUCAS_FFT_SUCCESS) status = furnish(plan, context, device->id, error);
    if (status == CLLUCAS_FFT_SUCCESS) {
        *made = plan;
    } else {
        cllucas_fft_destroy(plan);
    }
    return status;
}

cllucas_fft_status cllucas_fft_create(const cllucas_fft_description *description,
                                      cl_context context, cl_device_id device,
                                      cllucas_fft_plan **plan, cllucas_fft_error *error) {
    failure why;
    device_info info;
    if (plan) *plan = NULL;
    if (!description_check(description, &why) ||
        !((context && device && plan) ||
          fail_input(&why, "the context, the device or `plan` is NULL")))
        return report_failure(CLLUCAS_FFT_BAD_ARGUMENT, &why, error);
    if (!device_describe(device, &info, &why))
        return report_failure(CLLUCAS_FFT_OPENCL_ERROR, &why, error);
    if (description->precision == CLLUCAS_FFT_DOUBLE && !info.has_fp64) {
        fail(&why, "%s has no double precision (cl_khr_fp64); use CLLUCAS_FFT_SINGLE",
             info.name.text);
        return report_failure(CLLUCAS_FFT_UNSUPPORTED, &why, error);
    }
    const cllucas_fft_status status =
        create(description, context, &info, info.local_memory, plan, error);
    if (status != CLLUCAS_FFT_OPENCL_ERROR || info.promised_local_memory == info.local_memory)
        return status;
    return create(description, context, &info, info.promised_local_memory, plan, error);
}

/* Nothing can be done about a failure to release. */
void cllucas_fft_destroy(cllucas_fft_plan *plan) {
    if (!plan) return;
    for (int i = 0; i < plan->schedule.step_count && plan->kernels[i]; i++)
        clReleaseKernel(plan->kernels[i]);
    for (role r = WORK; r < ROLES; r++) {
        if (plan->buffers[r][0]) clReleaseMemObject(plan->buffers[r][0]);
    }
    if (plan->program) clReleaseProgram(plan->program);
    free(plan->source);
    free(plan);
}

const char *cllucas_fft_source(const cllucas_fft_plan *plan) { return plan ? plan->source : NULL; }
