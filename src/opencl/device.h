/* Finding OpenCL devices and what they can do. */
#ifndef CLLUCAS_OPENCL_DEVICE_H
#define CLLUCAS_OPENCL_DEVICE_H

#include "base/text.h"
#include "opencl/api.h"

enum { WARP_THREADS = 32 };
enum { CPU_LOCAL_MEMORY = 128 << 10 }; /* a tile should stay in a core's own cache */

typedef struct {
    cl_device_id id;
    unsigned number; /* in the list, where GPUs come first */
    label name, driver;
    label pci_address, uuid; /* empty if the driver does not tell */
    bool is_gpu, has_fp64;
    unsigned nvidia_generation; /* 10 times the compute capability; 0 for other makers */
    unsigned compute_units;
    size_t max_threads;
    uint64_t memory, max_buffer;
    uint64_t local_memory;          /* for one group */
    uint64_t promised_local_memory; /* what the driver admits to, which may be less */
    uint64_t unit_local_memory;     /* for all the groups on one compute unit */
} device_info;

bool device_describe(cl_device_id id, device_info *device, failure *why);

typedef struct {
    device_info *devices;
    size_t count;
} device_list;

/* Fails with advice on what to install if there is no device. The caller frees list->devices. */
bool devices_find(device_list *list, failure *why);

/* What to do if a GPU's driver is installed but missing from the list; otherwise NULL. */
const char *devices_missing_driver_advice(const device_list *list);

/* `choice` is a number, a PCI address or a UUID. NULL means the first that will do. */
bool device_choose(const device_list *list, const char *choice, bool needs_fp64,
                   device_info *device, failure *why);

/* Both steps at once, with a note if a GPU seems to be missing from the list. */
bool device_find(const char *choice, bool needs_fp64, device_info *device, failure *why);

/* A choice that names this device even if the order changes, where the driver allows. */
label device_stable_name(const device_list *list, const device_info *device);

#endif
