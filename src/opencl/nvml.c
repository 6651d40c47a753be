#include "opencl/nvml.h"

#include "base/host.h"

enum { NVML_SUCCESS = 0, SENSOR_OF_THE_CHIP = 0 };

static host_function *function_named(const char *name) {
    return host_library_function(NVML_LIBRARY, name);
}

static void *find_card(const char *pci_address) {
    static bool is_ready;
    int (*start)(void) = (int (*)(void))function_named("nvmlInit_v2");
    int (*find)(const char *, void **) =
        (int (*)(const char *, void **))function_named("nvmlDeviceGetHandleByPciBusId_v2");
    is_ready = is_ready || (start && start() == NVML_SUCCESS);
    void *card = NULL;
    return is_ready && find && find(pci_address, &card) == NVML_SUCCESS ? card : NULL;
}

bool nvml_free_memory(const char *pci_address, uint64_t *free_bytes) {
    struct {
        uint64_t total, free, used;
    } memory = {0};
    void *card = find_card(pci_address);
    int (*ask)(void *, void *) = (int (*)(void *, void *))function_named("nvmlDeviceGetMemoryInfo");
    if (!card || !ask || ask(card, &memory) != NVML_SUCCESS) return false;
    *free_bytes = memory.free;
    return true;
}

static bool ask_number(const char *pci_address, const char *function, unsigned *number) {
    void *card = find_card(pci_address);
    int (*ask)(void *, unsigned *) = (int (*)(void *, unsigned *))function_named(function);
    return card && ask && ask(card, number) == NVML_SUCCESS;
}

bool nvml_drives_display(const char *pci_address, bool *drives_display) {
    unsigned is_active = 0;
    if (!ask_number(pci_address, "nvmlDeviceGetDisplayActive", &is_active)) return false;
    *drives_display = is_active;
    return true;
}

bool nvml_celsius(const char *pci_address, double *celsius) {
    unsigned degrees = 0;
    void *card = find_card(pci_address);
    int (*ask)(void *, int, unsigned *) =
        (int (*)(void *, int, unsigned *))function_named("nvmlDeviceGetTemperature");
    if (!card || !ask || ask(card, SENSOR_OF_THE_CHIP, &degrees) != NVML_SUCCESS) return false;
    *celsius = degrees;
    return true;
}

bool nvml_watts(const char *pci_address, double *watts) {
    unsigned milliwatts = 0;
    if (!ask_number(pci_address, "nvmlDeviceGetPowerUsage", &milliwatts)) return false;
    *watts = milliwatts / 1e3;
    return true;
}
