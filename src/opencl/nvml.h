/* NVIDIA's management library, which comes with the driver. Each function returns false if the
 * library, the card or the figure is not there. */
#ifndef CLLUCAS_OPENCL_NVML_H
#define CLLUCAS_OPENCL_NVML_H

#include <stdbool.h>
#include <stdint.h>

bool nvml_free_memory(const char *pci_address, uint64_t *free_bytes);
bool nvml_drives_display(const char *pci_address, bool *drives_display);
bool nvml_celsius(const char *pci_address, double *celsius);
bool nvml_watts(const char *pci_address, double *watts);

#endif
