/* What OpenCL does not tell of a card: its temperature and power, what memory is free, and whether
 * it drives a display. That comes from NVIDIA's management library, AMD's extension or Linux's
 * /sys. */
#pragma once

#include "opencl/device.h"

/* A reading that is not known is NAN. */
typedef struct {
    double celsius, watts;
} card_reading;

card_reading sensors_read(const char *pci_address); /* which may be empty or NULL */

/* How much of a card's memory no other program holds, less some for the driver. */
uint64_t device_free_memory(const device_info *device);

/* How much of a device's memory a job may take without harm to anything else. */
uint64_t device_spare_memory(const device_info *device);
