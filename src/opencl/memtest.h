/* Exercises a device's memory. */
#pragma once

#include "opencl/device.h"
#include "opencl/restraint.h"

typedef struct {
    const char *pattern;
    uint64_t bytes;
    uint32_t errors;
    double seconds;
} memtest_pass;

/* Tests `bytes`, or with 0 most of a GPU's memory. Wrong words are reported, and are no failure. */
bool memtest_run(const device_info *device, uint64_t bytes, restraint limits,
                 void (*report)(void *, memtest_pass), void *context, failure *why);
