/* How fast a device's memory is, and how much its cache holds. OpenCL does not tell the one, and
 * drivers answer the other with the size of a different cache. */
#pragma once

#include "opencl/device.h"

typedef struct {
    double bytes_per_second; /* read and written together, beyond the cache */
    uint64_t cache_bytes;    /* the most data that goes clearly faster */
} memory_speed;

/* The measurement takes about a second. */
bool bandwidth_measure(const device_info *device, memory_speed *speed, failure *why);
