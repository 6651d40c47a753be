#include "opencl/api.h"

static const char *meaning(cl_int code) {
    switch (code) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE:
        return "the device has too little free memory; close other programs that use it";
    case CL_OUT_OF_HOST_MEMORY: return "the host has too little free memory";
    case CL_OUT_OF_RESOURCES: return "the device is out of resources or has faulted";
    case CL_DEVICE_NOT_AVAILABLE: return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE: return "the driver has no compiler";
    case CL_INVALID_WORK_GROUP_SIZE: return "the work group is too large; try a smaller -threads";
    case CL_INVALID_COMMAND_QUEUE: return "the device was lost";
    default: return "the driver refused";
    }
}

bool cl_succeeded(cl_int code, const char *action, failure *why) {
    return code == CL_SUCCESS ||
           fail(why, "cannot %s: %s (OpenCL error %d)", action, meaning(code), code);
}
