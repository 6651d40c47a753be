#include "engine/plan/limits.h"

#include "fft/butterflies.h"

enum { MOST_REGISTERS = 255, INTEL_REGISTERS = 128 };
enum { UNIT_REGISTERS = 65536, USUAL_CACHE_BYTES = 20 << 20, RADEON_LOCAL_MEMORY = 64 << 10 };

static const double USUAL_UNIT_BANDWIDTH = 21e9, OTHERS_REGISTER_NEED = 1.35;

plan_limits limits_as_promised(const device_info *device, plan_limits limits) {
    limits.local_memory = (uint32_t)SMALLER(limits.local_memory, device->promised_local_memory);
    return limits;
}

plan_limits limits_as_plain(plan_limits limits) {
    limits.ptx_generation = 0;
    limits.amd_assembly = limits.intel_fences = limits.caps_registers = false;
    if (limits.doubles_registers) limits.max_registers = INTEL_REGISTERS;
    limits.doubles_registers = false;
    return limits;
}

/* Intel's cores and RDNA's units have twice the usual number of registers. */
static uint32_t unit_registers(const device_info *device) {
    const bool is_rdna =
        device->maker == MAKER_AMD && device->unit_local_memory > RADEON_LOCAL_MEMORY;
    return is_rdna || device->maker == MAKER_INTEL ? 2 * UNIT_REGISTERS : UNIT_REGISTERS;
}

static bool is_before_volta(const device_info *device) {
    return device->nvidia_generation > 0 && device->nvidia_generation < 70;
}

/* Before Volta, NVIDIA's compiler spills at radix 20, even when a thread has all its registers. */
static uint32_t max_first_radix(const device_info *device) {
    return is_before_volta(device) ? 18 : MAX_FIRST_RADIX;
}

/* The local memory of a unit, on the cards that have this limit for a group. A GeForce with 48 KiB
 * or a Radeon has room in a unit for two such groups, and a card that allows more has room for
 * one. */
static uint64_t usual_unit_local_memory(uint64_t local) {
    if (local > RADEON_LOCAL_MEMORY) return local + 1024;
    return SMALLER(2 * local + 4096, 2 * RADEON_LOCAL_MEMORY);
}

plan_limits limits_of(const device_info *device, const engine_request *request) {
    const engine_preferences *user = &request->preferences;
    const bool use_ptx = device->nvidia_generation >= 70 && !user->plain_opencl;
    uint64_t local =
        device->is_gpu ? device->local_memory : SMALLER(device->local_memory, CPU_LOCAL_MEMORY);
    uint64_t unit_local = device->unit_local_memory;
    if (user->plain_opencl) local = SMALLER(local, device->promised_local_memory);
    if (user->max_local_memory) {
        local = SMALLER(device->local_memory, user->max_local_memory);
        unit_local = SMALLER(unit_local, usual_unit_local_memory(local));
    }
    const size_t threads = user->max_threads ? user->max_threads : SIZE_MAX;
    const bool is_intels = device->is_gpu && device->maker == MAKER_INTEL &&
                           device->has_makers_driver && !user->plain_opencl;
    /* With the usual number of registers an Arc's compiler spills hundreds of bytes. Not all
     * integrated GPUs have the choice. */
    const bool doubles_registers = is_intels && !device->is_integrated;
    return (plan_limits){
        .units = device->cores,
        .max_threads = (uint32_t)SMALLER(device->max_threads, threads),
        .local_memory = (uint32_t)local,
        .unit_local_memory = (uint32_t)unit_local,
        .ptx_generation = use_ptx ? device->nvidia_generation : 0,
        .is_gpu = device->is_gpu,
        .amd_assembly = device->is_gpu && device->maker == MAKER_AMD && !user->plain_opencl,
        .intel_fences = is_intels,
        .caps_registers = device->nvidia_generation > 0,
        .max_registers =
            device->maker == MAKER_INTEL && !doubles_registers ? INTEL_REGISTERS : MOST_REGISTERS,
        .doubles_registers = doubles_registers,
        .unit_registers = unit_registers(device),
        .register_need =
            device->is_gpu && device->nvidia_generation < 70 ? OTHERS_REGISTER_NEED : 1,
        .max_first_radix = max_first_radix(device),
        .memory = {USUAL_UNIT_BANDWIDTH * device->cores, USUAL_CACHE_BYTES},
        .is_batched = request->problem.members > 0,
        .checks_sums = !request->problem.skips_check};
}

/* Registers are dealt out in eights, to warps that each live in one quarter of a unit. */
uint32_t thread_registers(const plan_limits *limits, uint32_t threads, uint32_t groups_per_unit) {
    const uint32_t warps = DIVIDE_UP(DIVIDE_UP(threads, WARP_THREADS) * groups_per_unit, 4) * 4;
    return SMALLER(limits->unit_registers / (WARP_THREADS * warps) / 8 * 8, limits->max_registers);
}
