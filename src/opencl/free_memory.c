#include "opencl/free_memory.h"

#include "base/host.h"
#include "base/memory.h"
#include "opencl/nvml.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The driver needs some of what is free. A desktop may soon need far more than it has now, and
 * every other program needs the host's memory. */
static const double FREE_SHARE = 0.9, SHARE_BESIDE_A_DISPLAY = 0.5, HOST_SHARE = 0.25;

/* The answer is in KiB: all that is free, and then the largest piece. Under Windows it may count
 * what other programs hold as free. No sockets are listed there, so half the memory is the limit.
 */
static bool ask_amd(const device_info *device, uint64_t *free_bytes) {
    size_t answer[2] = {0};
    const cl_int code =
        clGetDeviceInfo(device->id, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, sizeof answer, answer, NULL);
    *free_bytes = (uint64_t)answer[0] << 10;
    return code == CL_SUCCESS && answer[0] > 0;
}

/* All of it, if the maker's software cannot tell. */
static uint64_t free_memory(const device_info *device) {
    uint64_t free_bytes = 0;
    const bool is_known = device->maker == MAKER_NVIDIA
                              ? nvml_free_memory(device->pci_address.text, &free_bytes)
                              : device->maker == MAKER_AMD && ask_amd(device, &free_bytes);
    return is_known ? SMALLER(free_bytes, device->memory) : device->memory;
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
    bool drives_display = true;
    if (device->maker != MAKER_NVIDIA) return !has_only_empty_sockets(device->pci_address.text);
    return !nvml_drives_display(device->pci_address.text, &drives_display) || drives_display;
}

uint64_t device_spare_memory(const device_info *device) {
    const double whole = (double)device->memory;
    const double available = device->is_gpu && !device->is_integrated
                                 ? FREE_SHARE * (double)free_memory(device)
                                 : HOST_SHARE * (double)host_memory();
    const bool is_shared = device->is_gpu && may_drive_display(device);
    return (uint64_t)fmin(available, is_shared ? SHARE_BESIDE_A_DISPLAY * whole : whole);
}
