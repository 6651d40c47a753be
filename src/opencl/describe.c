/* What one device can do. */
#include "opencl/device.h"

#include <string.h>

enum { KIB = 1024 };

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

bool device_describe(cl_device_id id, device_info *device, failure *why) {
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
    device->unit_local_memory = device->promised_local_memory = device->local_memory;
    device->is_gpu = (type & CL_DEVICE_TYPE_GPU) && !(type & CL_DEVICE_TYPE_CPU);
    device->has_fp64 = strstr(extensions, "cl_khr_fp64") != NULL;
    device->pci_address = pci_address(id, extensions, &code);
    device->uuid = uuid(id, extensions, &code);
    if (strstr(extensions, "cl_nv_device_attribute_query")) describe_nvidia(device, &code);
    return cl_succeeded(code, "read a device's properties", why);
}
