#include "opencl/device.h"

#include "base/host.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/stop.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES_PER_PLATFORM = 64 };

static bool add_devices_of(cl_platform_id platform, bool gpus, device_list *list, failure *why) {
    cl_device_id ids[MAX_DEVICES_PER_PLATFORM];
    cl_uint count = 0;
    /* A driver whose hardware is absent fails here, which must not hide the other drivers. */
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, COUNT_OF(ids), ids, &count) != CL_SUCCESS)
        return true;
    for (size_t i = 0; i < SMALLER(count, COUNT_OF(ids)); i++) {
        device_info device;
        if (!device_describe(ids[i], &device, why)) return false;
        if (device.is_gpu != gpus) continue;
        device.number = (unsigned)list->count;
        list->devices = grow(list->devices, list->count, sizeof device);
        list->devices[list->count++] = device;
    }
    return true;
}

const char *devices_missing_driver_advice(const device_list *list) {
    if ((list->count > 0 && list->devices[0].is_gpu) || !host_has_library("libnvidia-opencl.so.1"))
        return NULL;
    return "NVIDIA's driver is installed, but OpenCL shows no GPU. Containers often lack its .icd "
           "file; as root, run: mkdir -p /etc/OpenCL/vendors && echo libnvidia-opencl.so.1 > "
           "/etc/OpenCL/vendors/nvidia.icd";
}

bool devices_find(device_list *list, failure *why) {
    *list = (device_list){0};
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    deadline_set("listing the devices", 1);
    const cl_int code = clGetPlatformIDs(COUNT_OF(platforms), platforms, &count);
    bool listed = code == CL_PLATFORM_NOT_FOUND_KHR || cl_succeeded(code, "list the drivers", why);
    for (int gpus = 1; gpus >= 0; gpus--) {
        for (size_t i = 0; listed && i < SMALLER(count, COUNT_OF(platforms)); i++)
            listed = add_devices_of(platforms[i], gpus, list, why);
    }
    deadline_clear();
    if (listed && list->count > 0) return true;

    free(list->devices);
    *list = (device_list){0};
    if (!listed) return false;
    const char *advice = devices_missing_driver_advice(list);
    return fail(why, "no OpenCL device found. %s",
                advice ? advice
                       : "Install your GPU's OpenCL driver, or pocl-opencl-icd to use the CPU. In "
                         "a container, /etc/OpenCL/vendors must hold an .icd file that names the "
                         "driver, such as libnvidia-opencl.so.1. --engine gmp needs no device");
}

static bool is_named(const device_info *device, const char *choice) {
    uint64_t number = 0;
    if (parse_whole(choice, &number)) return number == device->number;
    if (strncasecmp(choice, "GPU-", 4) == 0) choice += 4;  /* as nvidia-smi prints a UUID */
    if (strncmp(choice, "00000000:", 9) == 0) choice += 4; /* and a PCI address */
    return *choice && (strcasecmp(choice, device->uuid.text) == 0 ||
                       strcasecmp(choice, device->pci_address.text) == 0 ||
                       strcasecmp(label_of("0000:%s", choice).text, device->pci_address.text) == 0);
}

static bool refuse_without_fp64(const device_list *list, const device_info *device, failure *why) {
    label usable = {""};
    for (size_t i = 0; i < list->count; i++) {
        if (list->devices[i].has_fp64)
            usable = label_of("%s or -d %zu (%s)", usable.text, i, list->devices[i].name.text);
    }
    return fail(why, "device %u (%s) has no double precision (cl_khr_fp64); use --engine ntt%s",
                device->number, device->name.text, usable.text);
}

bool device_choose(const device_list *list, const char *choice, bool needs_fp64,
                   device_info *device, failure *why) {
    for (size_t i = 0; i < list->count; i++) {
        *device = list->devices[i];
        const bool will_do = device->has_fp64 || !needs_fp64;
        if (choice ? is_named(device, choice) : will_do)
            return will_do || refuse_without_fp64(list, device, why);
    }
    if (!choice && list->count > 0) return refuse_without_fp64(list, &list->devices[0], why);
    return fail_input(why, "there is no device '%s'; --list-devices shows the %zu that exist",
                      choice, list->count);
}

bool device_find(const char *choice, bool needs_fp64, device_info *device, failure *why) {
    static bool advised;
    device_list list;
    if (!devices_find(&list, why)) return false;
    const bool found = device_choose(&list, choice, needs_fp64, device, why);
    const char *advice = found && !choice && !advised ? devices_missing_driver_advice(&list) : NULL;
    if (advice) log_note("%s", advice);
    advised = true;
    free(list.devices);
    return found;
}

label device_stable_name(const device_list *list, const device_info *device) {
    const label *names[] = {&device->uuid, &device->pci_address};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        size_t matches = 0;
        for (size_t j = 0; j < list->count; j++)
            matches += is_named(&list->devices[j], names[i]->text);
        if (matches == 1) return *names[i];
    }
    return label_of("%u", device->number);
}
