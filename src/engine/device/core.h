/* What the two engines on a device share: a built plan, its queue, and checked transfers. */
#pragma once

#include "engine/device/transform.h"
#include "engine/oracle.h"
#include "kernels/status.h"
#include "opencl/pacer.h"

typedef struct {
    engine public;
    session session;
    transform transform;
    pacer pacer;
    size_t image_bytes; /* of one register, or of one for each member of a batch */
    oracle *oracle;     /* if the program is yet to be compared with GMP */
} device_core;

/* Opens the session, builds the program and describes the engine, except for its memory. The
 * caller has filled in which operations the engine has, since the oracle reads that. Failures go to
 * the session. */
void core_open(device_core *core, const engine_request *request, const device_info *device,
               const plan_limits *limits, const device_plan *plan, kernel_set kernels,
               sum_reader reader);
void core_close(device_core *core); /* once every transfer's mark has been awaited */

/* Host memory that a queued transfer may be using, until its mark. Begin with a zeroed one. */
typedef struct {
    void *image;
    device_status *status;
    cl_uint2 challenge; /* kernels/device/checksum.cl */
    size_t sum_pages;   /* of the log, which its report waits for */
    cl_event mark;
} transfer;

/* Waits until it is free, and gives it its memory. Returns false if the session has failed. */
bool transfer_prepare(device_core *core, transfer *t, bool with_image);

void transfer_send(device_core *core, transfer *t, cl_mem to);

/* Reads the log of sums, the buffer if the transfer has an image, and then the status. */
void transfer_request(device_core *core, transfer *t, cl_mem from);

/* Waits for that, and lets the ledger have its sums. `mismatch` is then read: it is 0, or the
 * ledger's fingerprint of a wrong sum. */
engine_report transfer_judge(device_core *core, transfer *t, const uint64_t *mismatch);
