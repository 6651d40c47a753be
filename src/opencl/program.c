#include "opencl/program.h"

#include "base/deadline.h"
#include "base/digest.h"
#include "base/host.h"
#include "opencl/build.h"

#include <string.h>
#include <zlib.h>

/* The file of the binary, or the record that it has been checked. */
static bool cache_file(const program *p, bool is_record, path *file, failure *why) {
    path folder;
    if (!host_cache_folder(&folder, why)) return false;
    *file = is_record ? path_of("%s/%s-%08x.checked", folder.text, p->key.text, p->binary_crc)
                      : path_of("%s/%s.bin", folder.text, p->key.text);
    return true;
}

bool program_is_checked(const program *p) {
    failure ignored;
    path file;
    return p->is_cached && cache_file(p, true, &file, &ignored) && file_exists(file.text);
}

bool program_record_as_checked(const program *p, failure *why) {
    path file;
    return cache_file(p, true, &file, why) &&
           file_replace_unsynced(file.text, (bytes_view){"", 0}, why);
}

enum { MAX_BINARY_BYTES = 256 << 20 };

static label cache_key(const device_info *device, const char *source, const char *options) {
    const char *texts[] = {device->name.text, device->driver.text, options, source};
    bytes_view parts[COUNT_OF(texts)];
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        parts[i] = (bytes_view){texts[i], strlen(texts[i]) + 1};
    uint8_t digest[SHA3_BYTES];
    digest_sha3(parts, COUNT_OF(parts), digest);
    return hex_text(digest, sizeof digest / 2);
}

/* A cached file is the driver's binary and its CRC-32. One that is missing, damaged or refused is
 * simply built again. */
static cl_program load_from_cache(program *p, const session *s, const char *options) {
    failure ignored;
    path file;
    auto_bytes saved = {0};
    if (!cache_file(p, false, &file, &ignored) ||
        !file_read(file.text, MAX_BINARY_BYTES, &saved, &ignored))
        return NULL;

    if (saved.size <= sizeof p->binary_crc) return NULL;
    const size_t size = saved.size - sizeof p->binary_crc;
    const unsigned char *binary = saved.data;
    memcpy(&p->binary_crc, binary + size, sizeof p->binary_crc);
    if (p->binary_crc != crc32_z(0, binary, size)) return NULL;
    cl_program handle =
        clCreateProgramWithBinary(s->context, 1, &s->device.id, &size, &binary, NULL, NULL);
    if (handle && clBuildProgram(handle, 1, &s->device.id, options, NULL, NULL) != CL_SUCCESS) {
        clReleaseProgram(handle);
        return NULL;
    }
    return handle;
}

void program_find(program *p, session *s, const char *source, const char *options) {
    *p = (program){.key = cache_key(&s->device, source, options)};
    if (s->failed) return;
    deadline_set("building the kernels", BUILD_PATIENCE);
    p->handle = load_from_cache(p, s, options);
    p->is_cached = p->handle != NULL;
    deadline_clear();
}

void program_complete(program *p, session *s, const char *source, const char *options) {
    if (s->failed || p->handle) return;
    deadline_set("building the kernels", BUILD_PATIENCE);
    p->handle = build_program(s->context, s->device.id, source, options, &s->why);
    deadline_clear();
    s->failed = !p->handle;
}

void program_open(program *p, session *s, const char *source, const char *options) {
    program_find(p, s, source, options);
    program_complete(p, s, source, options);
}

void program_close(program *p) {
    for (size_t i = 0; i < p->kernel_count; i++) clReleaseKernel(p->kernels[i]);
    if (p->handle) clReleaseProgram(p->handle);
    *p = (program){0};
}

cl_kernel program_kernel(program *p, session *s, const char *name) {
    if (s->failed) return NULL;
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    cl_kernel kernel =
        p->kernel_count < PROGRAM_MAX_KERNELS ? clCreateKernel(p->handle, name, &code) : NULL;
    if (session_check(s, code, "find a kernel")) p->kernels[p->kernel_count++] = kernel;
    return kernel;
}

bool program_save_in_cache(program *p, failure *why) {
    path file;
    size_t size = 0;
    if (p->is_cached) return true;
    if (!cache_file(p, false, &file, why) ||
        !cl_succeeded(
            clGetProgramInfo(p->handle, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL),
            "get the built program", why))
        return false;

    auto_free unsigned char *binary = allocate(size + sizeof(uint32_t), 1);
    if (!cl_succeeded(
            clGetProgramInfo(p->handle, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL),
            "get the built program", why))
        return false;
    const uint32_t crc = p->binary_crc = (uint32_t)crc32_z(0, binary, size);
    memcpy(binary + size, &crc, sizeof crc);
    p->is_cached = file_replace_unsynced(file.text, (bytes_view){binary, size + sizeof crc}, why);
    return p->is_cached;
}
