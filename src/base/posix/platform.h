/* The names and facts that differ between systems: here, Linux. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

typedef int descriptor; /* of an open file or pipe */
typedef pid_t process_handle;
#define NO_FILE (-1)

#define PRINTF_DIALECT printf
#define LONGEST_PATH PATH_MAX
#define FOLDER_SEPARATORS "/"
#define PYTHON_COMMAND "python3"
#define SYSTEM_NAME "Linux"
#define PRIMENET_PORT 8 /* how a result names this system */

#define NVML_LIBRARY "libnvidia-ml.so.1"
#define NVIDIA_OPENCL_LIBRARY "libnvidia-opencl.so.1"
#define DRIVER_ADVICE                                                                              \
    "Install your GPU's OpenCL driver, or pocl-opencl-icd to use the CPU. In a container, "        \
    "/etc/OpenCL/vendors must hold an .icd file that names any driver but NVIDIA's"

/* What POSIX lacks. With the calls of disk.h and host.h that linux.c defines, these two are all
 * that another such system would have to supply. */
const char *own_program_file(void); /* good even after an upgrade has replaced it */

/* Has this copy of the program end with its parent, and go by our name in lists of processes. */
bool tie_to_parent(void);
