/* Stored spectra on a device, and the launches for each operation of engine/factoring.h. */
#pragma once

#include "engine/device/transform.h"
#include "engine/factoring.h"
#include "engine/plan/store_shape.h"
#include "opencl/pacer.h"

typedef struct {
    transform *transform;
    uint32_t slot_count, run;
    struct {
        cl_kernel store, multiply, recall, convolve;
    } kernels;
    cl_mem pieces[STORE_PIECES], half_roots;

    /* A convolution's lists, and the host's copy, which is in use until the mark. */
    cl_mem lists;
    uint32_t *host_lists;
    cl_event lists_written;
} spectrum_store;

/* Failures go to the transform's session. */
void store_open(spectrum_store *s, transform *t, const plan_limits *limits, uint32_t slot_count);
void store_close(spectrum_store *s); /* accepts a zeroed one */

void store_put(spectrum_store *s, uint32_t slot, cl_mem reg);
void store_multiply(spectrum_store *s, cl_mem reg, uint32_t factor, uint32_t less, uint32_t kept);
void store_recall(spectrum_store *s, cl_mem reg, uint32_t slot);

/* A convolution takes long, so it is cut into launches that suit the pacer. */
void store_convolve(spectrum_store *s, const convolution *c, pacer *p);
