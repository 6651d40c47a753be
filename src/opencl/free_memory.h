/* How much of a device's memory a job may take without harm to anything else. OpenCL itself says
 * neither what is free nor whether a desktop needs the card. */
#ifndef CLLUCAS_OPENCL_FREE_MEMORY_H
#define CLLUCAS_OPENCL_FREE_MEMORY_H

#include "opencl/device.h"

uint64_t device_spare_memory(const device_info *device);

#endif
