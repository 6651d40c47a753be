#include "opencl/sensors.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/host.h"
#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* NVIDIA's management library, which comes with the driver. The library, the card or the figure may
 * not be there. */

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

/* For the functions that take a card, and where to put their answer. */
static bool nvml_ask(const char *pci_address, const char *function, void *answer) {
    void *card = find_card(pci_address);
    int (*ask)(void *, void *) = (int (*)(void *, void *))function_named(function);
    return card && ask && ask(card, answer) == NVML_SUCCESS;
}

static card_reading read_nvml(const char *pci_address) {
    unsigned degrees = 0, milliwatts = 0;
    void *card = find_card(pci_address);
    int (*ask)(void *, int, unsigned *) =
        (int (*)(void *, int, unsigned *))function_named("nvmlDeviceGetTemperature");
    const bool has_degrees = card && ask && ask(card, SENSOR_OF_THE_CHIP, &degrees) == NVML_SUCCESS;
    const bool has_power = nvml_ask(pci_address, "nvmlDeviceGetPowerUsage", &milliwatts);
    return (card_reading){has_degrees ? (double)degrees : NAN, has_power ? milliwatts / 1e3 : NAN};
}

enum { MOST_NUMBER_BYTES = 32 };

static double read_number(const path *folder, const char *name) {
    auto_bytes text = {0};
    failure ignored; /* each driver has only some of the files */
    if (!file_read_part(path_of("%s/%s", folder->text, name).text, 0, MOST_NUMBER_BYTES, &text,
                        &ignored))
        return NAN;
    const double number = text.size > 0 ? strtod((const char *)text.data, NULL) : NAN;
    return isfinite(number) ? number : NAN;
}

/* Intel's driver counts energy alone, so the power is that since the last reading. */
static double watts_from_energy(double joules) {
    static double last_joules = NAN, last_time;
    const double watts = (joules - last_joules) / (clock_seconds() - last_time);
    last_joules = joules;
    last_time = clock_seconds();
    return watts >= 0 ? watts : NAN;
}

/* The units are thousandths of a degree, and millionths of a watt and of a joule. */
static card_reading read_hwmon(const char *pci_address) {
    const path parent = path_of("/sys/bus/pci/devices/%s/hwmon", pci_address);
    auto_listing found = {0};
    card_reading reading = {NAN, NAN};
    if (folder_list(parent.text, "hwmon", "", &found, &(failure){0}) && found.count > 0) {
        const path folder = path_of("%s/%s", parent.text, found.names[0]);
        reading.celsius = read_number(&folder, "temp1_input") / 1e3;
        reading.watts = read_number(&folder, "power1_average") / 1e6;
        if (isnan(reading.watts)) reading.watts = read_number(&folder, "power1_input") / 1e6;
        if (isnan(reading.watts))
            reading.watts = watts_from_energy(read_number(&folder, "energy1_input") / 1e6);
    }
    return reading;
}

card_reading sensors_read(const char *pci_address) {
    if (!pci_address || !*pci_address) return (card_reading){NAN, NAN};
    const card_reading reading = read_nvml(pci_address);
    return isnan(reading.celsius) && isnan(reading.watts) ? read_hwmon(pci_address) : reading;
}

/* The driver needs some of what is free. A desktop may soon need far more than it has now, and
 * every other program needs the host's memory. */
static const double FREE_SHARE = 0.9, SHARE_BESIDE_A_DISPLAY = 0.5, HOST_SHARE = 0.25;

/* The answer is in KiB: all that is free, and then the largest piece. Under Windows it may count
 * what other programs hold as free. No sockets are listed there, so half the memory is the limit.
 */
static uint64_t amd_free_memory(const device_info *device) {
    size_t answer[2] = {0};
    const cl_int code =
        clGetDeviceInfo(device->id, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, sizeof answer, answer, NULL);
    return code == CL_SUCCESS && answer[0] > 0 ? (uint64_t)answer[0] << 10 : device->memory;
}

/* All the memory counts as free, if the maker's software cannot tell. */
static uint64_t free_memory(const device_info *device) {
    struct {
        uint64_t total, free, used;
    } memory = {0};
    if (device->maker == MAKER_NVIDIA &&
        nvml_ask(device->pci_address.text, "nvmlDeviceGetMemoryInfo", &memory))
        return SMALLER(memory.free, device->memory);
    const uint64_t figure = device->maker == MAKER_AMD ? amd_free_memory(device) : device->memory;
    return SMALLER(figure, device->memory);
}

uint64_t device_free_memory(const device_info *device) {
    return (uint64_t)(FREE_SHARE * (double)free_memory(device));
}

static bool is_disconnected(const path *card, const char *connector) {
    auto_bytes status = {0};
    const bool is_known = file_read_part(path_of("%s/%s/status", card->text, connector).text, 0,
                                         sizeof "disconnected", &status, &(failure){0});
    return is_known && strcmp(trim((char *)status.data), "disconnected") == 0;
}

/* Linux lists a card's sockets as drm/card0/card0-DP-1 and so on. One that writes back to memory
 * is no socket. */
static bool has_only_empty_sockets(const char *pci_address) {
    const path parent = path_of("/sys/bus/pci/devices/%s/drm", pci_address);
    auto_listing cards = {0}, connectors = {0};
    failure ignored; /* the card then counts as one that may drive a display */
    if (!folder_list(parent.text, "card", "", &cards, &ignored) || cards.count != 1) return false;
    const path card = path_of("%s/%s", parent.text, cards.names[0]);
    if (!folder_list(card.text, "card", "", &connectors, &ignored)) return false;
    for (size_t i = 0; i < connectors.count; i++) {
        const char *name = connectors.names[i];
        if (!strstr(name, "Writeback") && !is_disconnected(&card, name)) return false;
    }
    return true;
}

/* NVIDIA's driver may drive a display without listing its sockets. */
static bool may_drive_display(const device_info *device) {
    unsigned is_active = 0;
    if (device->maker != MAKER_NVIDIA) return !has_only_empty_sockets(device->pci_address.text);
    return !nvml_ask(device->pci_address.text, "nvmlDeviceGetDisplayActive", &is_active) ||
           is_active;
}

uint64_t device_spare_memory(const device_info *device) {
    const double whole = (double)device->memory;
    const double available = device->is_gpu && !device->is_integrated
                                 ? (double)device_free_memory(device)
                                 : HOST_SHARE * (double)host_memory();
    const bool is_shared = device->is_gpu && may_drive_display(device);
    return (uint64_t)fmin(available, is_shared ? SHARE_BESIDE_A_DISPLAY * whole : whole);
}
