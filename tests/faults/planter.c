#include "planter.h"

#include "../unit/support.h"
#include "engine/factoring.h"
#include "kernels/sums.h"
#include "opencl/session.h"

#include <dlfcn.h>
#include <string.h>
#include <zlib.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
#define MUST(call) assert_int_equal(call, CL_SUCCESS)

__asm__(".pushsection .rodata\n"
        "SITES_SOURCE:\n"
        ".incbin \"" FAULTS_FOLDER "/sites.h\"\n"
        ".incbin \"" FAULTS_FOLDER "/sites.cl\"\n"
        ".byte 0\n"
        ".popsection");
extern const char SITES_SOURCE[];

enum { MOST_ARGUMENTS = 16, MOST_ARGUMENT_BYTES = 512, MOST_THREADS = 1 << 18, MOST_KERNELS = 16 };

/* An index that is far out is an address fault, and so a dead device, which other tests cover. Here
 * only an index's lowest bits flip, and each buffer has room beyond its end for that. */
enum { INDEX_BITS = 2, SPARE_BYTES = 1 << 16 };

/* Only the start of the log of sums, or of a convolution's lists, is in use in a short run. */
enum { USED_BYTES = 256, LISTS_ARGUMENT = 2 };

typedef struct {
    cl_mem handle;
    size_t size;
} buffer;

typedef struct {
    cl_command_queue queue;
    cl_kernel kernel;
    char name[64];
    size_t total, threads;
} launch;

/* All this is of the engine that is open. */
static struct {
    bool is_armed;
    device_fault fault;
    buffer buffers[SESSION_MAX_BUFFERS];
    uint32_t buffer_count;
    cl_mem lists, kernel_fault;
    cl_ulong kernel_fault_address;
    struct {
        size_t size;
        uint8_t bytes[MOST_ARGUMENT_BYTES];
    } arguments[MOST_ARGUMENTS];
    uint32_t argument_count;
} engine_state;

static fault_record record;

void planter_use_own_cache(void) {
    const char *cache = getenv("XDG_CACHE_HOME");
    const unsigned long crc = crc32_z(0, (const Bytef *)SITES_SOURCE, strlen(SITES_SOURCE));
    assert_non_null(cache);
    assert_int_equal(setenv("XDG_CACHE_HOME", path_of("%s/faults-%lx", cache, crc).text, 1), 0);
}

void planter_arm(device_fault fault) {
    engine_state.is_armed = true;
    engine_state.fault = fault;
    record = (fault_record){0};
}

fault_record planter_record(void) { return record; }

static uint32_t next_below(size_t limit) {
    engine_state.fault.seed = engine_state.fault.seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((engine_state.fault.seed >> 32) % limit);
}

/* The sites go after the plan's constants, and before its first file. */
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret) {
    const char *files = strstr(strings[0], "#line");
    assert_true(count == 1 && files);
    return REAL(clCreateProgramWithSource)(
        context, 3, (const char *[]){strings[0], SITES_SOURCE, files},
        (size_t[]){(size_t)(files - strings[0]), 0, 0}, errcode_ret);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret) {
    cl_mem made =
        REAL(clCreateBuffer)(context, flags, 2 * size + SPARE_BYTES, host_ptr, errcode_ret);
    if (!(flags & CL_MEM_ALLOC_HOST_PTR))
        engine_state.buffers[engine_state.buffer_count++] = (buffer){made, size};
    return made;
}

cl_int clReleaseCommandQueue(cl_command_queue command_queue) {
    if (engine_state.kernel_fault) MUST(clReleaseMemObject(engine_state.kernel_fault));
    memset(&engine_state, 0, sizeof engine_state);
    return REAL(clReleaseCommandQueue)(command_queue);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value) {
    assert_true(arg_index < MOST_ARGUMENTS && arg_size <= MOST_ARGUMENT_BYTES);
    engine_state.argument_count = arg_index + 1;
    engine_state.arguments[arg_index].size = arg_size;
    memcpy(engine_state.arguments[arg_index].bytes, arg_value, arg_size);
    return REAL(clSetKernelArg)(kernel, arg_index, arg_size, arg_value);
}

static void run(const launch *l, cl_ulong address) {
    const size_t offsets[] = {0, address % (1 << ADDRESS_HALF_BITS), address >> ADDRESS_HALF_BITS};
    MUST(REAL(clEnqueueNDRangeKernel)(l->queue, l->kernel, 3, offsets, (size_t[]){l->total, 1, 1},
                                      (size_t[]){l->threads, 1, 1}, 0, NULL, NULL));
}

static void read_bytes(const launch *l, cl_mem from, size_t offset, void *to, size_t size) {
    MUST(clEnqueueReadBuffer(l->queue, from, CL_TRUE, offset, size, to, 0, NULL, NULL));
}

static void write_bytes(const launch *l, cl_mem to, size_t offset, const void *from, size_t size) {
    MUST(clEnqueueWriteBuffer(l->queue, to, CL_TRUE, offset, size, from, 0, NULL, NULL));
}

static void create_kernel_fault(const launch *l) {
    cl_context context = NULL;
    cl_program program = NULL;
    cl_int code = CL_SUCCESS;
    MUST(clGetKernelInfo(l->kernel, CL_KERNEL_CONTEXT, sizeof(cl_context), &context, NULL));
    MUST(clGetKernelInfo(l->kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL));
    engine_state.kernel_fault =
        REAL(clCreateBuffer)(context, CL_MEM_READ_WRITE,
                             sizeof(kernel_fault) + MOST_THREADS * sizeof(cl_uint), NULL, &code);
    MUST(code);
    const launch query = {l->queue, clCreateKernel(program, "own_address", &code), "", 1, 1};
    MUST(code);
    MUST(REAL(clSetKernelArg)(query.kernel, 0, sizeof(cl_mem), &engine_state.kernel_fault));
    run(&query, BEFORE_THE_FAULT);
    read_bytes(l, engine_state.kernel_fault, 0, &engine_state.kernel_fault_address,
               sizeof(cl_ulong));
    MUST(clReleaseKernel(query.kernel));
}

/* How often a thread came to this site in the last launch of this kernel. */
static uint32_t *usual_visits(const launch *l, fault_site site) {
    static struct {
        label name;
        uint32_t visits[FAULT_SITES];
    } kernels[MOST_KERNELS];
    size_t i = 0;
    while (kernels[i].name.text[0] && strcmp(kernels[i].name.text, l->name) != 0) i++;
    kernels[i].name = label_of("%s", l->name);
    return &kernels[i].visits[site];
}

static bool strike_within(const launch *l) {
    const fault_site site = engine_state.fault.site;
    uint32_t *usual = usual_visits(l, site), visits = 0;
    kernel_fault fault = {site, next_below(l->total), next_below(LARGER(*usual, 1)),
                          next_below(site == IN_LOOP_COUNT ? INDEX_BITS : UINT32_MAX), 0};
    assert_true(l->total <= MOST_THREADS);
    if (!engine_state.kernel_fault) create_kernel_fault(l);
    cl_mem memory = engine_state.kernel_fault;
    write_bytes(l, memory, 0, &fault, sizeof fault);
    MUST(clEnqueueFillBuffer(l->queue, memory, &visits, sizeof visits, sizeof fault,
                             l->total * sizeof visits, 0, NULL, NULL));
    run(l, engine_state.kernel_fault_address);
    read_bytes(l, memory, 0, &fault, sizeof fault);
    read_bytes(l, memory, sizeof fault + fault.thread * sizeof visits, &visits, sizeof visits);
    if (visits) *usual = visits;
    return fault.has_struck;
}

static bool strike_buffer(const launch *l) {
    run(l, AFTER_THE_FAULT);
    const buffer b = engine_state.buffers[engine_state.fault.buffer % engine_state.buffer_count];
    const bool is_lists = b.handle == engine_state.lists,
               is_log = b.size == SUM_LOG_SIZE * sizeof(device_sums);
    cl_uint word = 0;
    const size_t offset =
        next_below((is_lists || is_log ? USED_BYTES : b.size) / sizeof word) * sizeof word;
    read_bytes(l, b.handle, offset, &word, sizeof word);
    word ^= 1u << next_below(is_lists ? INDEX_BITS : 32);
    write_bytes(l, b.handle, offset, &word, sizeof word);
    return true;
}

static bool is_buffer(const void *argument) {
    for (uint32_t i = 0; i < engine_state.buffer_count; i++) {
        if (memcmp(argument, &engine_state.buffers[i].handle, sizeof(cl_mem)) == 0) return true;
    }
    return false;
}

/* A convolution's arguments are bounds and divisors. Its operands are in its lists. */
static bool strike_argument(const launch *l) {
    const uint32_t index = next_below(engine_state.argument_count);
    const size_t size = engine_state.arguments[index].size;
    uint8_t *bytes = engine_state.arguments[index].bytes;
    const bool is_index = size == sizeof(cl_uint);
    const bool strikes =
        strcmp(l->name, "convolve") != 0 &&
        (is_index ? memcmp(bytes, &(uint32_t){NO_SLOT}, size) != 0 : !is_buffer(bytes));
    if (strikes) {
        const uint32_t bit = next_below(is_index ? INDEX_BITS : 8 * size);
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        MUST(REAL(clSetKernelArg)(l->kernel, index, size, bytes));
    }
    run(l, AFTER_THE_FAULT);
    return strikes;
}

static bool strike(const launch *l) {
    switch (engine_state.fault.site) {
    case IN_BUFFER: return strike_buffer(l);
    case IN_ARGUMENT: return strike_argument(l);
    case SKIPPED_LAUNCH: return true;
    case REPEATED_LAUNCH:
        run(l, AFTER_THE_FAULT);
        run(l, AFTER_THE_FAULT);
        return true;
    default: return strike_within(l);
    }
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event) {
    launch l = {command_queue, kernel, "", *global_work_size, *local_work_size};
    const device_fault *fault = &engine_state.fault;
    MUST(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof l.name, l.name, NULL));
    if (strcmp(l.name, "convolve") == 0)
        memcpy(&engine_state.lists, engine_state.arguments[LISTS_ARGUMENT].bytes, sizeof(cl_mem));
    if (engine_state.is_armed) record.buffers = engine_state.buffer_count;
    if (engine_state.is_armed && record.launches++ >= fault->launch && !record.has_struck &&
        (!fault->kernel || strcmp(fault->kernel, l.name) == 0)) {
        record.has_struck = strike(&l);
    } else {
        run(&l, engine_state.is_armed && record.has_struck ? AFTER_THE_FAULT : BEFORE_THE_FAULT);
    }
    return CL_SUCCESS;
}
