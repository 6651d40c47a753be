/* Stands in for NVIDIA's OpenCL driver. With DRIVER_BEHIND set, it is that driver under another
 * name; without, it has no platform. */
#include <dlfcn.h>
#include <stdlib.h>

void *clGetExtensionFunctionAddress(const char *name) {
    const char *behind = getenv("DRIVER_BEHIND");
    void *driver = behind ? dlopen(behind, RTLD_NOW) : NULL;
    void *(*entry)(const char *) = driver ? dlsym(driver, __func__) : NULL;
    return entry ? entry(name) : NULL;
}
