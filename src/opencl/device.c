#include "opencl/device.h"

#include "base/memory.h"

#include <ctype.h>
#include <string.h>

enum { KIB = 1024, USUAL_UNIT_LANES = 64, INTEL_UNIT_LANES = 8, HOPPER = 90 };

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

/* Before Volta, this leaves out the few bytes that the driver adds to each group's. */
static uint64_t nvidia_unit_local_memory(unsigned generation) {
    if (generation >= HOPPER && generation < 120) return 228 * KIB;
    if (generation == 80 || generation == 87) return 164 * KIB;
    if (generation >= 86) return 100 * KIB;
    if (generation >= 70) return generation == 75 ? 64 * KIB : 96 * KIB;
    return generation >= 50 ? 63 * KIB : 48 * KIB;
}

/* NVIDIA reports 48 KiB, and its assembler refuses more except for the targets that suit one chip
 * alone. Only for Hopper is the driver known to choose such a target, sm_90a. A kernel may then
 * fill the unit, less 1 KiB.
 *
 * AMD's units have 64 KiB for each 64 lanes, even where the driver gives a group only 32. */
void device_infer_local_memory(device_info *device) {
    device->local_memory = device->unit_local_memory = device->promised_local_memory;
    if (device->nvidia_generation)
        device->unit_local_memory = nvidia_unit_local_memory(device->nvidia_generation);
    if (device->nvidia_generation == HOPPER) device->local_memory = device->unit_local_memory - KIB;
    if (device->is_gpu && device->maker == MAKER_AMD)
        device->unit_local_memory = (uint64_t)device->lanes / LARGER(device->cores, 1) * KIB;
}

static void describe_nvidia(device_info *device, cl_int *code) {
    cl_uint major = 0, minor = 0;
    ASK(device->id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, major, code);
    ASK(device->id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, minor, code);
    device->nvidia_generation = 10 * major + minor;
}

/* These two only refine a name and the choice of a plan, so a driver may refuse their questions.
 * AMD's names a device after its chip, as gfx1030. RDNA's unit has twice the lanes of GCN's. */
static void describe_amd(device_info *device) {
    const label board = ask_text(device->id, CL_DEVICE_BOARD_NAME_AMD, &(cl_int){CL_SUCCESS});
    if (board.text[0]) device->name = label_of("%s (%s)", board.text, device->name.text);

    cl_int code = CL_SUCCESS;
    cl_uint simds = 0, width = 0;
    ASK(device->id, CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD, simds, &code);
    ASK(device->id, CL_DEVICE_SIMD_WIDTH_AMD, width, &code);
    if (code == CL_SUCCESS && simds * width > USUAL_UNIT_LANES) device->lanes *= 2;
}

static void describe_intel(device_info *device) {
    cl_int code = CL_SUCCESS;
    cl_uint core_units = 0;
    ASK(device->id, CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL, core_units, &code);
    if (code != CL_SUCCESS) return;
    device->cores = DIVIDE_UP(device->compute_units, LARGER(core_units, 1));
    device->lanes = device->compute_units * INTEL_UNIT_LANES;
}

/* The text is "OpenCL 1.2", and then what the driver likes. */
static void describe_driver(device_info *device, cl_int *code) {
    static const char *const LAYERS[] = {"rusticl", "Clover", "OpenCLOn12", "clvk",
                                         "Portable Computing Language"};
    const label version = ask_text(device->id, CL_DEVICE_VERSION, code);
    const char *number = version.text + strcspn(version.text, DECIMAL_DIGITS);
    if (number[0] && number[1] == '.' && isdigit((unsigned char)number[2]))
        device->opencl_version = (unsigned)(10 * (number[0] - '0') + number[2] - '0');

    char name[1024] = "";
    ask(device->id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &device->platform, code);
    if (*code == CL_SUCCESS)
        *code = clGetPlatformInfo(device->platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    device->has_makers_driver = true;
    for (size_t i = 0; i < COUNT_OF(LAYERS); i++)
        device->has_makers_driver &= !strstr(name, LAYERS[i]);
}

bool device_describe(cl_device_id id, device_info *device, failure *why) {
    cl_int code = CL_SUCCESS;
    cl_device_type type = 0;
    cl_bool shares_memory = CL_FALSE;
    char extensions[16 * KIB] = "";
    *device = (device_info){.id = id,
                            .name = ask_text(id, CL_DEVICE_NAME, &code),
                            .driver = ask_text(id, CL_DRIVER_VERSION, &code)};
    ASK(id, CL_DEVICE_TYPE, type, &code);
    ASK(id, CL_DEVICE_VENDOR_ID, device->maker, &code);
    ASK(id, CL_DEVICE_HOST_UNIFIED_MEMORY, shares_memory, &code);
    ASK(id, CL_DEVICE_MAX_CLOCK_FREQUENCY, device->megahertz, &code);
    ASK(id, CL_DEVICE_EXTENSIONS, extensions, &code);
    ASK(id, CL_DEVICE_MAX_COMPUTE_UNITS, device->compute_units, &code);
    ASK(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, device->max_threads, &code);
    ASK(id, CL_DEVICE_GLOBAL_MEM_SIZE, device->memory, &code);
    ASK(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->max_buffer, &code);
    ASK(id, CL_DEVICE_LOCAL_MEM_SIZE, device->promised_local_memory, &code);
    device->is_gpu = (type & CL_DEVICE_TYPE_GPU) && !(type & CL_DEVICE_TYPE_CPU);
    device->is_integrated = device->is_gpu && shares_memory;
    device->cores = device->compute_units;
    device->lanes = device->compute_units * USUAL_UNIT_LANES;
    device->has_fp64 = strstr(extensions, "cl_khr_fp64") != NULL;
    device->pci_address = pci_address(id, extensions, &code);
    device->uuid = uuid(id, extensions, &code);
    if (strstr(extensions, "cl_nv_device_attribute_query")) describe_nvidia(device, &code);
    if (device->is_gpu && strstr(extensions, "cl_amd_device_attribute_query")) describe_amd(device);
    if (device->is_gpu && strstr(extensions, "cl_intel_device_attribute_query"))
        describe_intel(device);
    describe_driver(device, &code);
    device_infer_local_memory(device);
    return cl_succeeded(code, "read a device's properties", why);
}
