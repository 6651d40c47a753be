/* What a device offers a plan, less what the user has ruled out. */
#pragma once

#include "engine/request.h"
#include "opencl/bandwidth.h"

typedef struct {
    uint32_t units, max_threads;
    uint32_t local_memory, unit_local_memory;
    uint32_t ptx_generation; /* 0 for plain OpenCL C */
    bool is_gpu;
    bool amd_assembly, intel_fences;        /* what only these makers' own compilers take */
    bool caps_registers;                    /* the compiler takes a limit on each thread's */
    uint32_t max_registers, unit_registers; /* that one thread can have, and a whole unit */
    bool doubles_registers; /* an Arc can give a thread twice as many, and run half the threads */
    double register_need;   /* what the same code takes, compared with a recent GeForce */
    uint32_t max_first_radix;
    memory_speed memory;
    bool is_batched;    /* a launch takes many values, so even a short length fills the device */
    bool checks_sums;   /* the kernels make the sums of the exact check */
    bool checks_ranges; /* for the tests: a value outside its stated range ends the program */
} plan_limits;

/* Until it is measured, the memory is taken to be as good for each unit as an H100's. */
plan_limits limits_of(const device_info *device, const engine_request *request);

/* The same limits, with no more local memory than the driver admits to. */
plan_limits limits_as_promised(const device_info *device, plan_limits limits);

/* The same limits, with nothing that is particular to a maker. */
plan_limits limits_as_plain(plan_limits limits);

/* How many registers each thread may use, if that many groups are to share a unit. */
uint32_t thread_registers(const plan_limits *limits, uint32_t threads, uint32_t groups_per_unit);
