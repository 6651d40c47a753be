#include "opencl/bandwidth.h"

#include "base/clock.h"
#include "base/memory.h"
#include "opencl/build.h"
#include "opencl/program.h"

#include <math.h>

enum { MIB = 1 << 20, PIECE_BYTES = 16, THREAD_BYTES = 4 * PIECE_BYTES, THREADS = 256 };
enum { TRIES = 3, LAUNCHES = 4 };

/* The sizes to time, from beyond any card's cache down. */
static const uint32_t SIZES_MIB[] = {384, 128, 96, 80, 64, 48, 40, 32, 24, 16, 12, 8, 6, 4, 3, 2};
static const double CACHED_SPEED_UP = 1.25;

/* Every launch moves as much as the whole buffer holds, so that its own cost is always the same. */
static double stream_speed(session *s, cl_kernel stream, cl_mem data, size_t whole, size_t part) {
    const cl_uint count = (cl_uint)(part / PIECE_BYTES);
    double seconds = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        const double start = clock_seconds();
        for (int j = 0; j < LAUNCHES; j++)
            LAUNCH(s, stream, whole / THREAD_BYTES / THREADS, THREADS, ARGUMENT(data),
                   ARGUMENT(count));
        session_spin(s);
        seconds = fmin(seconds, clock_seconds() - start);
    }
    return 2.0 * LAUNCHES * (double)whole / seconds;
}

bool bandwidth_measure(const device_info *device, memory_speed *speed, failure *why) {
    const uint64_t allowed = SMALLER(device->max_buffer, device->memory / 4);
    size_t next = 0;
    while (next + 1 < COUNT_OF(SIZES_MIB) && (uint64_t)SIZES_MIB[next] * MIB > allowed) next++;
    const size_t whole = (size_t)SIZES_MIB[next++] * MIB;

    session s;
    program code;
    session_open(&s, device);
    program_open(&code, &s, embedded_kernel("device/bandwidth.cl"), "-cl-std=CL1.2");
    cl_kernel stream = program_kernel(&code, &s, "stream_memory");
    cl_mem data = session_buffer(&s, whole, NULL);
    stream_speed(&s, stream, data, whole, whole); /* raises the clocks */
    memory_speed found = {stream_speed(&s, stream, data, whole, whole), MIB};
    for (; next < COUNT_OF(SIZES_MIB) && found.cache_bytes == MIB; next++) {
        const size_t part = (size_t)SIZES_MIB[next] * MIB;
        if (stream_speed(&s, stream, data, whole, part) > CACHED_SPEED_UP * found.bytes_per_second)
            found.cache_bytes = part;
    }
    program_close(&code);
    session_close(&s);
    if (s.failed) return fail(why, "%s", s.why.text);
    *speed = found;
    return true;
}
