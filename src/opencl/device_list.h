/* Finding the OpenCL devices. */
#pragma once

#include "base/memory.h"
#include "opencl/device.h"

#include <stdlib.h>

typedef struct {
    device_info *devices;
    size_t count;
} device_list;

static inline void device_list_free(device_list *list) { free(list->devices); }
#define auto_device_list RELEASED_BY(device_list_free) device_list

/* Fails with advice on what to install if there is no device. Free the list in any case. */
bool devices_find(device_list *list, failure *why);

/* What to do if a GPU's driver is installed but missing from the list; otherwise NULL. */
const char *devices_missing_driver_advice(const device_list *list);

/* NVIDIA's driver makes that file on first use, unless a service's sandbox forbids it. */
bool devices_lack_nvidia_uvm(void);
