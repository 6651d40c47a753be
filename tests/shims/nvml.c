/* Stands in for NVIDIA's management library. It knows one card, which is hot and hungry.
 * NVML_CELSIUS names a file that holds its temperature.
 * NVML_DISPLAY, as 0 or 1, says whether that drives a display; without it, that is not known. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SUCCESS = 0, NOT_SUPPORTED = 3, NOT_FOUND = 6 };

int nvmlInit_v2(void) { return SUCCESS; }

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, void **card) {
    static int only_card;
    *card = &only_card;
    return strcmp(address, "0000:a0:00.0") == 0 ? SUCCESS : NOT_FOUND;
}

int nvmlDeviceGetTemperature(void *card, int sensor, unsigned *degrees) {
    char text[16] = "71";
    FILE *file = getenv("NVML_CELSIUS") ? fopen(getenv("NVML_CELSIUS"), "r") : NULL;
    const bool is_read = !file || fgets(text, sizeof text, file);
    if (file) fclose(file);
    if (!is_read) return NOT_SUPPORTED;
    *degrees = (unsigned)strtoul(text, NULL, 10);
    return SUCCESS;
}

int nvmlDeviceGetDisplayActive(void *card, unsigned *is_active) {
    const char *answer = getenv("NVML_DISPLAY");
    *is_active = answer && *answer == '1';
    return answer ? SUCCESS : NOT_SUPPORTED;
}

int nvmlDeviceGetPowerUsage(void *card, unsigned *milliwatts) {
    *milliwatts = 312500;
    return SUCCESS;
}
