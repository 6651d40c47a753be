/* What one OpenCL device can do. */
#pragma once

#include "base/text.h"
#include "opencl/api.h"

enum { WARP_THREADS = 32 };
enum { CPU_LOCAL_MEMORY = 128 << 10 }; /* a tile should stay in a core's own cache */

/* By their PCI numbers. */
enum { MAKER_AMD = 0x1002, MAKER_NVIDIA = 0x10de, MAKER_INTEL = 0x8086 };

typedef struct {
    cl_device_id id;
    cl_platform_id platform;
    unsigned maker;
    unsigned opencl_version; /* 12 for 1.2 */
    bool has_makers_driver;  /* not Mesa's or PoCL, and no layer on Direct3D or Vulkan */
    unsigned number;         /* in the list, where GPUs come first */
    label name, driver;
    label pci_address, uuid; /* empty if the driver does not tell */
    bool is_gpu, is_integrated, has_fp64;
    unsigned nvidia_generation; /* 10 times the compute capability; 0 for other makers */
    unsigned compute_units;
    unsigned cores; /* that each have their own local memory; Intel's hold several compute units */
    unsigned lanes, megahertz; /* for integer arithmetic, in all */
    size_t max_threads;
    uint64_t memory, max_buffer;
    uint64_t local_memory;          /* for one group */
    uint64_t promised_local_memory; /* what the driver admits to, which may be less */
    uint64_t unit_local_memory;     /* for all the groups on one compute unit */
} device_info;

/* Fills in the local memory that a group and a unit really have, from what the driver reports.
 * device_describe does this; it is apart for the tests of cards that are not at hand. */
void device_infer_local_memory(device_info *device);

bool device_describe(cl_device_id id, device_info *device, failure *why);
