/* Plants faults in the real kernels. It stands between the engines and the OpenCL driver. */
#pragma once

#include "sites.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    fault_site site;
    uint32_t launch;    /* it strikes in the first from this one on that offers it a place */
    const char *kernel; /* if not NULL, only a launch of this one does */
    uint32_t buffer;    /* in the order in which they were made, and round again */
    uint64_t seed;      /* picks the thread, the visit, the argument and the bit */
} device_fault;

typedef struct {
    uint32_t launches, buffers;
    bool has_struck;
} fault_record;

/* Call it first. These programs must not get into the cache of the sound ones. */
void planter_use_own_cache(void);

/* One fault at most, in the launches from now until the engine is closed. */
void planter_arm(device_fault fault);
fault_record planter_record(void);
