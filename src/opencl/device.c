#include "opencl/device.h"

#include "base/host.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/stop.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES_PER_PLATFORM = 64, KIB = 1024 };

/* Reads one property, unless an earlier one failed. */
static void ask(cl_device_id id, cl_device_info property, size_t size, void *value, cl_int *code) {
    if (*code == CL_SUCCESS) *code = clGetDeviceInfo(id, property, size, value, NULL);
}

#define ASK(id, property, variable, code) ask(id, property, sizeof(variable), &(variable), code)

static label ask_text(cl_device_id id, cl_device_info property, cl_int *code) {
    char text[1024] = "";
    ask(id, property, sizeof text - 1, text, code);
    return label_of("%s", trim(text));
}

static label pci_address(cl_device_id id, const char *extensions, cl_int *code) {
    if (strstr(extensions, "cl_khr_pci_bus_info")) {
        cl_device_pci_bus_info_khr at = {0};
        ASK(id, CL_DEVICE_PCI_BUS_INFO_KHR, at, code);
        return label_of("%04x:%02x:%02x.%x", at.pci_domain, at.pci_bus, at.pci_device,
                        at.pci_function);
    }
    if (strstr(extensions, "cl_amd_device_attribute_query")) {
        uint8_t topology[24] = {0}; /* ends with bus, device, function */
        ASK(id, CL_DEVICE_TOPOLOGY_AMD, topology, code);
        return label_of("0000:%02x:%02x.%x", topology[21], topology[22], topology[23]);
    }
    return (label){""};
}

static label uuid(cl_device_id id, const char *extensions, cl_int *code) {
    if (!strstr(extensions, "cl_khr_device_uuid")) return (label){""};
    uint8_t raw[CL_UUID_SIZE_KHR] = {0};
    ASK(id, CL_DEVICE_UUID_KHR, raw, code);
    const label hex = hex_text(raw, sizeof raw);
    return label_of("%.8s-%.4s-%.4s-%.4s-%.12s", hex.text, hex.text + 8, hex.text + 12,
                    hex.text + 16, hex.text + 20);
}

/* NVIDIA reports 48 KiB, but a kernel's own arrays may fill the unit, less 1 KiB for each group. */
static uint64_t nvidia_unit_local_memory(unsigned generation) {
    if (generation >= 90 && generation < 120) return 228 * KIB;
    if (generation == 80 || generation == 87) return 164 * KIB;
    if (generation >= 86) return 100 * KIB;
    return generation == 75 ? 64 * KIB : 96 * KIB;
}

static void describe_nvidia(device_info *device, cl_int *code) {
    cl_uint major = 0, minor = 0;
    ASK(device->id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, major, code);
    ASK(device->id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, minor, code);
    device->nvidia_generation = 10 * major + minor;
    if (major >= 7) {
        device->unit_local_memory = nvidia_unit_local_memory(device->nvidia_generation);
        device->local_memory = device->unit_local_memory - KIB;
    }
}

static bool describe(cl_device_id id, device_info *device, failure *why) {
    cl_int code = CL_SUCCESS;
    cl_device_type type = 0;
    char extensions[16 * KIB] = "";
    *device = (device_info){.id = id,
                            .name = ask_text(id, CL_DEVICE_NAME, &code),
                            .driver = ask_text(id, CL_DRIVER_VERSION, &code)};
    ASK(id, CL_DEVICE_TYPE, type, &code);
    ASK(id, CL_DEVICE_EXTENSIONS, extensions, &code);
    ASK(id, CL_DEVICE_MAX_COMPUTE_UNITS, device->compute_units, &code);
    ASK(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, device->max_threads, &code);
    ASK(id, CL_DEVICE_GLOBAL_MEM_SIZE, device->memory, &code);
    ASK(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->max_buffer, &code);
    ASK(id, CL_DEVICE_LOCAL_MEM_SIZE, device->local_memory, &code);
    device->unit_local_memory = device->local_memory;
    device->is_gpu = (type & CL_DEVICE_TYPE_GPU) && !(type & CL_DEVICE_TYPE_CPU);
    device->has_fp64 = strstr(extensions, "cl_khr_fp64") != NULL;
    device->pci_address = pci_address(id, extensions, &code);
    device->uuid = uuid(id, extensions, &code);
    if (strstr(extensions, "cl_nv_device_attribute_query")) describe_nvidia(device, &code);
    return cl_succeeded(code, "read a device's properties", why);
}

static bool add_devices_of(cl_platform_id platform, bool gpus, device_list *list, failure *why) {
    cl_device_id ids[MAX_DEVICES_PER_PLATFORM];
    cl_uint count = 0;
    /* A driver whose hardware is absent fails here, which must not hide the other drivers. */
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, COUNT_OF(ids), ids, &count) != CL_SUCCESS)
        return true;
    for (size_t i = 0; i < SMALLER(count, COUNT_OF(ids)); i++) {
        device_info device;
        if (!describe(ids[i], &device, why)) return false;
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
            usable = label_of("%s -d %zu (%s)", usable.text, i, list->devices[i].name.text);
    }
    return fail(why, "device %u (%s) has no double precision (cl_khr_fp64); use%s", device->number,
                device->name.text,
                usable.text[0] ? usable.text
                               : " --engine gmp, or install pocl-opencl-icd to run on the CPU");
}

bool device_choose(const device_list *list, const char *choice, device_info *device, failure *why) {
    for (size_t i = 0; i < list->count; i++) {
        *device = list->devices[i];
        if (choice ? is_named(device, choice) : device->has_fp64)
            return device->has_fp64 || refuse_without_fp64(list, device, why);
    }
    if (!choice && list->count > 0) return refuse_without_fp64(list, &list->devices[0], why);
    return fail_input(why, "there is no device '%s'; --list-devices shows the %zu that exist",
                      choice, list->count);
}

bool device_find(const char *choice, device_info *device, failure *why) {
    static bool advised;
    device_list list;
    if (!devices_find(&list, why)) return false;
    const bool found = device_choose(&list, choice, device, why);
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
