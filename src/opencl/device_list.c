#include "opencl/device_list.h"

#include "base/deadline.h"
#include "base/host.h"
#include "base/memory.h"

#include <stdlib.h>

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

bool devices_lack_nvidia_uvm(void) {
    return file_exists("/dev/nvidiactl") && file_is_missing("/dev/nvidia-uvm");
}

/* The function through which a loader finds a driver's others. */
static host_function *nvidia_entry(void) {
    return host_library_function(NVIDIA_OPENCL_LIBRARY, "clGetExtensionFunctionAddress");
}

const char *devices_missing_driver_advice(const device_list *list) {
    if ((list->count > 0 && list->devices[0].is_gpu) || !nvidia_entry()) return NULL;
    if (devices_lack_nvidia_uvm())
        return "NVIDIA's driver is running, but OpenCL needs /dev/nvidia-uvm, which is missing. As "
               "root, run: nvidia-modprobe -u -c 0";
    return getenv("OCL_ICD_VENDORS") ? "NVIDIA's driver is installed, but OpenCL shows no GPU. "
                                       "OCL_ICD_VENDORS chooses the "
                                       ".icd files that count; unset it"
                                     : "NVIDIA's driver is installed, but OpenCL shows no GPU. See "
                                       "whether nvidia-smi does";
}

/* Containers often have NVIDIA's driver without the .icd file that tells the loader of it. The
 * loader passes on calls for any driver's objects, so it is enough to ask for the platform here. */
static void add_unlisted_nvidia(cl_platform_id *platforms, cl_uint *count) {
    host_function *entry = getenv("OCL_ICD_VENDORS") ? NULL : nvidia_entry();
    if (!entry || *count >= MAX_PLATFORMS) return;
    const union {
        void *address;
        clIcdGetPlatformIDsKHR_fn function;
    } list = {((void *(*)(const char *))entry)("clIcdGetPlatformIDsKHR")};
    cl_platform_id found = NULL;
    if (!list.function || list.function(1, &found, NULL) != CL_SUCCESS || !found) return;
    for (cl_uint i = 0; i < *count; i++) {
        if (platforms[i] == found) return;
    }
    platforms[(*count)++] = found;
}

bool devices_find(device_list *list, failure *why) {
    *list = (device_list){0};
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    deadline_set("listing the devices", 1);
    const cl_int code = host_has_opencl() ? clGetPlatformIDs(COUNT_OF(platforms), platforms, &count)
                                          : CL_PLATFORM_NOT_FOUND_KHR;
    bool listed = code == CL_PLATFORM_NOT_FOUND_KHR || cl_succeeded(code, "list the drivers", why);
    add_unlisted_nvidia(platforms, &count);
    for (int gpus = 1; gpus >= 0; gpus--) {
        for (size_t i = 0; listed && i < SMALLER(count, COUNT_OF(platforms)); i++)
            listed = add_devices_of(platforms[i], gpus, list, why);
    }
    deadline_clear();
    if (!listed || list->count > 0) return listed;
    const char *advice = devices_missing_driver_advice(list);
    return fail(why, "no OpenCL device found. %s. --engine gmp needs no device",
                advice ? advice : DRIVER_ADVICE);
}
