/* Preloaded into the program, to make an OpenCL device look different or go wrong.
 *
 * DEVICE_NO_FP64, DEVICE_IDS    hide double precision; give each device a PCI address and a UUID
 * DEVICE_MEMORY, DEVICE_DRIVER  report this instead
 * DEVICE_THREADS, DEVICE_LOCAL_MEMORY    the same, and a launch past either fails
 * DEVICE_GPU=text               a device whose name starts so calls itself a GPU
 * DEVICE_CARD=maker             it has memory of its own, and this maker's PCI number
 * DEVICE_NVIDIA=generation      it claims to be NVIDIA's, but builds plain OpenCL, and refuses a
 *                               tile larger than DEVICE_LOCAL_MEMORY
 * DEVICE_BOARD=name             it answers AMD's question about the name on its box
 * DEVICE_BROKEN=N               device number N cannot be opened
 * DEVICE_SOUND=N                the faults of the Nth launch below spare device number N
 * DEVICE_TIRED=S                S seconds after the first row pass, each one sleeps
 * DEVICE_CRASH=N                the Nth launch ends the process
 * DEVICE_MISCOMPILE=old         build the kernels with the first character of `old` made a -
 * DEVICE_SLOW=text              while the latest source has this text, each row pass sleeps
 * DEVICE_HANG=N, DEVICE_LOSE=N  the Nth launch never returns, or fails with all that follow
 * DEVICE_SKIP=N                 the Nth launch does nothing
 * DEVICE_ZERO=N, DEVICE_NAN=N   the data is overwritten before the Nth launch
 * DEVICE_BAD_READ=N, DEVICE_BAD_WRITE=N    a bit flips in the Nth transfer of a register
 * DEVICE_STALL=N                the Nth launch reports a wait that expired
 * DEVICE_STALL_ALWAYS=N         so does each column pass that waits, from the Nth launch on
 * DEVICE_DEATH=how:N            the device dies for good at its Nth read, write or launch
 *
 * A dead device does nothing, but says that all went well. Its reads give `zeros`, `ones`, the
 * `previous` answer of that size, or leave the host's memory `untouched`; or they work, and only
 * the `launches` are dead. Launches count only until a run of squarings repeats itself. The shim
 * says "shim struck" on standard error, and at the end how many calls it counted. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include "../../kernels/status.h"
#include "../../kernels/sums.h"

#include <dlfcn.h>
#include <math.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

enum { LEAST_REGISTER_BYTES = 256, MOST_DEVICES = 8, MOST_KERNELS = 32, MOST_SIZES = 16 };

/* Enough for the check against GMP and the first two timed runs. */
enum { START_UP_LAUNCHES = 20 };

static unsigned long setting(const char *name) {
    const char *value = getenv(name);
    return value ? strtoul(value, NULL, 10) : 0;
}

static cl_uint number_of(cl_device_id device) {
    static cl_device_id seen[MOST_DEVICES];
    cl_uint i = 0;
    while (seen[i] && seen[i] != device) i++;
    seen[i] = device;
    return i;
}

static void override(const char *name, void *value) {
    if (setting(name)) *(cl_ulong *)value = setting(name);
}

static void edit_extensions(char *text) {
    char *fp64 = strstr(text, "cl_khr_fp64");
    if (fp64 && setting("DEVICE_NO_FP64")) *fp64 = ' ';
    if (setting("DEVICE_IDS"))
        sprintf(text + strlen(text), " cl_khr_pci_bus_info cl_khr_device_uuid");
    if (setting("DEVICE_NVIDIA")) sprintf(text + strlen(text), " cl_nv_device_attribute_query");
    if (getenv("DEVICE_BOARD")) sprintf(text + strlen(text), " cl_amd_device_attribute_query");
}

static bool poses_as_gpu(cl_device_id device) {
    const char *prefix = getenv("DEVICE_GPU");
    char name[256] = "";
    REAL(clGetDeviceInfo)(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    return prefix && strncmp(name, prefix, strlen(prefix)) == 0;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret) {
    const cl_uint number = number_of(device);
    if (param_name == CL_DEVICE_UUID_KHR || param_name == CL_DEVICE_TOPOLOGY_AMD ||
        param_name == CL_DEVICE_PCI_BUS_INFO_KHR) {
        memset(param_value, 0, param_value_size);
        ((cl_uint *)param_value)[1] = 0xa0 + number;
        return CL_SUCCESS;
    }
    if (param_name == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV ||
        param_name == CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV) {
        const cl_uint generation = (cl_uint)setting("DEVICE_NVIDIA");
        *(cl_uint *)param_value =
            param_name == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV ? generation / 10 : generation % 10;
        return CL_SUCCESS;
    }
    const char *board = getenv("DEVICE_BOARD");
    if (param_name == CL_DEVICE_BOARD_NAME_AMD && board) {
        snprintf(param_value, param_value_size, "%s", board);
        return CL_SUCCESS;
    }
    const cl_int code = REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value,
                                              param_value_size_ret);
    const char *driver = getenv("DEVICE_DRIVER");
    if (param_name == CL_DEVICE_TYPE && poses_as_gpu(device))
        *(cl_device_type *)param_value = CL_DEVICE_TYPE_GPU;
    if (param_name == CL_DEVICE_HOST_UNIFIED_MEMORY && setting("DEVICE_CARD"))
        *(cl_bool *)param_value = CL_FALSE;
    if (param_name == CL_DEVICE_VENDOR_ID && setting("DEVICE_CARD"))
        *(cl_uint *)param_value = (cl_uint)setting("DEVICE_CARD");
    if (param_name == CL_DEVICE_EXTENSIONS) edit_extensions(param_value);
    if (param_name == CL_DEVICE_MAX_WORK_GROUP_SIZE) override("DEVICE_THREADS", param_value);
    if (param_name == CL_DEVICE_LOCAL_MEM_SIZE) override("DEVICE_LOCAL_MEMORY", param_value);
    if (param_name == CL_DEVICE_GLOBAL_MEM_SIZE) override("DEVICE_MEMORY", param_value);
    if (param_name == CL_DRIVER_VERSION && driver)
        snprintf(param_value, param_value_size, "%s", driver);
    return code;
}

static bool is_sound;

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices,
                           void(CL_CALLBACK *pfn_notify)(const char *, const void *, size_t,
                                                         void *),
                           void *user_data, cl_int *errcode_ret) {
    is_sound = getenv("DEVICE_SOUND") && number_of(devices[0]) == setting("DEVICE_SOUND");
    if (!getenv("DEVICE_BROKEN") || number_of(devices[0]) != setting("DEVICE_BROKEN"))
        return REAL(clCreateContext)(properties, num_devices, devices, pfn_notify, user_data,
                                     errcode_ret);
    *errcode_ret = CL_DEVICE_NOT_AVAILABLE;
    return NULL;
}

static bool is_slow, is_refused;

static void build_as_nvidia(char *source) {
    const char *room = strstr(source, "#define ROW_ROOM ");
    char *generation = strstr(source, "#define PTX_GENERATION ");
    is_refused = room && 16 * strtoul(room + strlen("#define ROW_ROOM "), NULL, 10) >
                             setting("DEVICE_LOCAL_MEMORY");
    if (!generation || generation[strlen("#define PTX_GENERATION ")] == '0') return;
    fputs("shim saw PTX\n", stderr);
    memset(generation + strlen("#define PTX_GENERATION "), '0', 2);
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void(CL_CALLBACK *pfn_notify)(cl_program, void *),
                      void *user_data) {
    if (is_refused) return CL_BUILD_PROGRAM_FAILURE;
    return REAL(clBuildProgram)(program, num_devices, device_list,
                                setting("DEVICE_NVIDIA") ? "-cl-std=CL1.2 -w" : options, pfn_notify,
                                user_data);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret) {
    char *source = strdup(strings[0]);
    const char *victim = getenv("DEVICE_MISCOMPILE");
    char *place = victim ? strstr(source, victim) : NULL;
    const char *slow = getenv("DEVICE_SLOW");
    is_slow = slow && strstr(source, slow);
    if (place) *place = '-';
    if (setting("DEVICE_NVIDIA")) build_as_nvidia(source);
    fputs("shim saw a build\n", stderr);
    cl_program program = REAL(clCreateProgramWithSource)(context, count, (const char **)&source,
                                                         lengths, errcode_ret);
    free(source);
    return program;
}

static unsigned long calls;
static cl_kernel launched[2 * MOST_KERNELS]; /* since the last transfer */

static bool dies_as(const char *how) {
    const char *death = getenv("DEVICE_DEATH");
    return death && strncmp(death, how, strlen(how)) == 0;
}

/* `counts` is false for a call that is no new place to die at. */
static bool is_dead(bool counts) {
    const char *death = getenv("DEVICE_DEATH");
    if (!death) return false;
    const unsigned long planned = strtoul(strchr(death, ':') + 1, NULL, 10);
    if (counts && ++calls == planned) fputs("shim struck\n", stderr);
    return planned && calls >= planned;
}

__attribute__((destructor)) static void report_calls(void) {
    if (getenv("DEVICE_DEATH")) fprintf(stderr, "shim counted %lu calls\n", calls);
}

static bool is_new_launch(cl_kernel kernel) {
    size_t used = 0, same = 0;
    for (; used < 2 * MOST_KERNELS && launched[used]; used++) same += launched[used] == kernel;
    if (same >= 2 || used == 2 * MOST_KERNELS) return false;
    launched[used] = kernel;
    return true;
}

static bool transfer_is_dead(void) {
    memset(launched, 0, sizeof launched);
    return is_dead(true) && !dies_as("launches");
}

static void *previous_answer(size_t size) {
    static struct {
        size_t size;
        void *data;
    } answers[MOST_SIZES];
    size_t i = 0;
    while (i < MOST_SIZES - 1 && answers[i].size && answers[i].size != size) i++;
    if (answers[i].size != size) answers[i].data = calloc(answers[i].size = size, 1);
    return answers[i].data;
}

static cl_mem first_argument, status_buffer;

/* A stall is written to the engine's status buffer, which these two kernels take as an argument.
 * Both are watched, since a new engine may launch either first, when the old buffer is released. */
static bool is_status_argument(cl_kernel kernel, cl_uint index) {
    char name[64] = "";
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    return (index == 3 && strcmp(name, "checksum") == 0) ||
           (index == 9 && strcmp(name, "fused_columns") == 0);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value) {
    if (arg_index == 0) first_argument = *(const cl_mem *)arg_value;
    if ((setting("DEVICE_STALL") || getenv("DEVICE_STALL_ALWAYS")) &&
        is_status_argument(kernel, arg_index))
        status_buffer = *(const cl_mem *)arg_value;
    return REAL(clSetKernelArg)(kernel, arg_index, arg_size, arg_value);
}

static void overwrite(cl_command_queue queue, double value) {
    size_t size = 0;
    clGetMemObjectInfo(first_argument, CL_MEM_SIZE, sizeof size, &size, NULL);
    clEnqueueFillBuffer(queue, first_argument, &value, sizeof value, 0, size, 0, NULL, NULL);
}

static bool is_within_limits(cl_kernel kernel, size_t threads) {
    cl_ulong local = 0;
    clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local, &local, NULL);
    return (!setting("DEVICE_THREADS") || threads <= setting("DEVICE_THREADS")) &&
           (!setting("DEVICE_LOCAL_MEMORY") || local <= setting("DEVICE_LOCAL_MEMORY"));
}

/* The program first times its engine, with longer and longer runs until one takes 2 ms. Slow
 * launches end that after ten squarings, where a fast machine would make hundreds or thousands. */
static bool shortens_timing(unsigned long launch) {
    return launch <= START_UP_LAUNCHES &&
           (setting("DEVICE_HANG") || setting("DEVICE_LOSE") || setting("DEVICE_ZERO") ||
            setting("DEVICE_NAN") || setting("DEVICE_STALL") || setting("DEVICE_SKIP"));
}

static bool is_tired(void) {
    static time_t start;
    if (!start) start = time(NULL);
    return setting("DEVICE_TIRED") && time(NULL) > start + (time_t)setting("DEVICE_TIRED");
}

static void stall(cl_command_queue queue) {
    clEnqueueFillBuffer(queue, status_buffer, &(cl_uint){1}, sizeof(cl_uint),
                        offsetof(device_status, wait_expired), sizeof(cl_uint), 0, NULL, NULL);
}

/* One launch of each step counts, so that N is about the iteration. */
static bool is_counted(const char *kernel) {
    return strcmp(kernel, "square_rows") == 0 || strcmp(kernel, "combine_rows") == 0 ||
           strcmp(kernel, "search_windows") == 0 || strcmp(kernel, "check_memory") == 0;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event) {
    static unsigned long launches;
    char name[64] = "";
    if (is_dead(is_new_launch(kernel))) return CL_SUCCESS;
    if (local_work_size && !is_within_limits(kernel, *local_work_size)) return CL_OUT_OF_RESOURCES;
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    if (strcmp(name, "fused_columns") == 0 && getenv("DEVICE_STALL_ALWAYS") &&
        launches >= setting("DEVICE_STALL_ALWAYS"))
        stall(command_queue);
    if (is_counted(name) && !is_sound) {
        launches++;
        if (is_slow || shortens_timing(launches) || is_tired()) usleep(2000);
        if (launches == setting("DEVICE_CRASH")) raise(SIGKILL);
        while (launches == setting("DEVICE_HANG")) pause();
        if (launches == setting("DEVICE_SKIP")) return CL_SUCCESS;
        if (launches == setting("DEVICE_ZERO")) overwrite(command_queue, 0);
        if (launches == setting("DEVICE_NAN")) overwrite(command_queue, NAN);
        if (launches == setting("DEVICE_STALL")) stall(command_queue);
        if (setting("DEVICE_LOSE") && launches >= setting("DEVICE_LOSE"))
            return CL_OUT_OF_RESOURCES;
    }
    return REAL(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset,
                                        global_work_size, local_work_size, num_events_in_wait_list,
                                        event_wait_list, event);
}

static bool is_log_of_sums(cl_mem buffer) {
    size_t size = 0;
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    return size == SUM_LOG_SIZE * sizeof(device_sums);
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void *ptr, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event) {
    static unsigned long reads;
    if (transfer_is_dead()) {
        clFinish(command_queue);
        if (dies_as("zeros") || dies_as("ones")) memset(ptr, dies_as("ones") ? 0xff : 0, size);
        if (dies_as("previous")) memcpy(ptr, previous_answer(size), size);
        return CL_SUCCESS;
    }
    blocking_read = blocking_read || dies_as("previous");
    const bool struck = size >= LEAST_REGISTER_BYTES && !is_log_of_sums(buffer) &&
                        ++reads == setting("DEVICE_BAD_READ");
    const cl_int code =
        REAL(clEnqueueReadBuffer)(command_queue, buffer, blocking_read || struck, offset, size, ptr,
                                  num_events_in_wait_list, event_wait_list, event);
    if (struck) ((unsigned char *)ptr)[100] ^= 4;
    if (dies_as("previous")) memcpy(previous_answer(size), ptr, size);
    return code;
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                            size_t offset, size_t size, const void *ptr,
                            cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                            cl_event *event) {
    static unsigned long writes;
    if (transfer_is_dead()) return CL_SUCCESS;
    const bool struck = !blocking_write && ++writes == setting("DEVICE_BAD_WRITE");
    if (struck) ((unsigned char *)ptr)[100] ^= 4;
    const cl_int code =
        REAL(clEnqueueWriteBuffer)(command_queue, buffer, blocking_write || struck, offset, size,
                                   ptr, num_events_in_wait_list, event_wait_list, event);
    if (struck) ((unsigned char *)ptr)[100] ^= 4;
    return code;
}
