#include "cards.h"

#include "base/memory.h"
#include "engine/arithmetic/lengths.h"
#include "engine/plan/planner.h"

#include <stdlib.h>

const card H100 = {"H100", MAKER_NVIDIA, "sm_90a", 90, 132, 1024, 48, 0, 0, true};

const card CARDS[] = {
    {"GTX 1080 Ti (Pascal)", MAKER_NVIDIA, "sm_61", 61, 28, 1024, 48, 484, 2, true},
    {"RTX 2070 (Turing)", MAKER_NVIDIA, "sm_75", 75, 36, 1024, 48, 448, 4, true},
    {"RTX 3060 (Ampere)", MAKER_NVIDIA, "sm_86", 86, 28, 1024, 48, 360, 3, true},
    {"RTX 4070 (Ada)", MAKER_NVIDIA, "sm_89", 89, 46, 1024, 48, 504, 32, true},
    {"RTX 5080 (Blackwell)", MAKER_NVIDIA, "sm_120", 120, 84, 1024, 48, 960, 64, true},
    {"RX 580 (Polaris) under Windows", MAKER_AMD, "gfx803", 0, 36, 256, 32, 256, 2, true},
    {"Radeon VII under Windows", MAKER_AMD, "gfx906", 0, 60, 256, 32, 1024, 4, true},
    {"Radeon VII under Linux", MAKER_AMD, "gfx906", 0, 60, 256, 64, 1024, 4, true},
    {"RX 5700 XT (RDNA)", MAKER_AMD, "gfx1010", 0, 20, 256, 64, 448, 4, true, .is_rdna = true},
    {"RX 6800 XT (RDNA 2)", MAKER_AMD, "gfx1030", 0, 36, 256, 64, 512, 128, true, .is_rdna = true},
    {"Arc A770", MAKER_INTEL, "dg2", 0, 32, 1024, 64, 560, 16, false},
};

const size_t CARD_COUNT = COUNT_OF(CARDS);

const uint32_t WAVEFRONT_EXPONENTS[] = {82589933, 90000049, 95000011, 140000041, 156000011};

device_info card_device(const card *c) {
    device_info device = {.maker = c->maker,
                          .has_makers_driver = true,
                          .is_gpu = true,
                          .nvidia_generation = c->generation,
                          .cores = c->units,
                          .lanes = c->units * (c->is_rdna ? 128 : 64),
                          .max_threads = c->threads,
                          .promised_local_memory = c->local_kib << 10};
    device_infer_local_memory(&device);
    return device;
}

plan_limits card_limits(const card *c) {
    const device_info device = card_device(c);
    plan_limits limits = limits_of(&device, &(engine_request){0});
    if (c->cache_mib)
        limits.memory = (memory_speed){1e9 * c->gigabytes_per_second, c->cache_mib << 20};
    return limits;
}

device_plan card_default_plan(const card *c, const arithmetic *numbers, uint32_t exponent) {
    const plan_limits limits = card_limits(c);
    device_plan plan;
    if (!planner_default(numbers, length_for(numbers, exponent),
                         &(engine_request){.problem.modulus.exponent = exponent}, &limits, &plan))
        abort();
    return plan;
}
