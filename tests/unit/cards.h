/* Real cards as their drivers describe them, from their makers' figures. */
#pragma once

#include "engine/plan/plan.h"

typedef struct {
    const char *name;
    unsigned maker;
    const char *target;  /* as the maker's compiler calls it */
    unsigned generation; /* NVIDIA's */
    uint32_t units, threads;
    uint32_t local_kib; /* for a group, as the driver reports it */
    uint32_t gigabytes_per_second, cache_mib;
    bool has_fp64, is_rdna;
} card;

extern const card H100, CARDS[];
extern const size_t CARD_COUNT;

/* The lengths that both wavefronts need. */
extern const uint32_t WAVEFRONT_EXPONENTS[5];

device_info card_device(const card *c);
plan_limits card_limits(const card *c);
device_plan card_default_plan(const card *c, const arithmetic *numbers, uint32_t exponent);
