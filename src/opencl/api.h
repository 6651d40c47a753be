/* The OpenCL 1.2 interface, and its error codes in words. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include "base/failure.h"

/* True for CL_SUCCESS. Otherwise fails with "cannot <action>: <what the code means>". */
bool cl_succeeded(cl_int code, const char *action, failure *why);
