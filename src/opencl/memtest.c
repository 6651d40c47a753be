#include "opencl/memtest.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/memory.h"
#include "opencl/build.h"
#include "opencl/pacer.h"
#include "opencl/program.h"
#include "opencl/sensors.h"

#include <inttypes.h>

enum {
    MIB = 1 << 20,
    CPU_MIB = 256,
    BUFFER_MIB = 2048,       /* so that a driver's own kernels can index a buffer with 32 bits */
    LAUNCH_WORDS = 32 * MIB, /* brief enough for a display's watchdog */
    MOST_BUFFERS = SESSION_MAX_BUFFERS - 2,
    ROUNDS = 4,
    THREADS = 64,
};

typedef struct {
    session session;
    pacer pacer;
    cl_kernel fill, check;
    cl_mem buffers[MOST_BUFFERS], counts;
    cl_uint *counts_seen; /* the errors, and the sum of the challenges */
    cl_uint challenges;
    size_t buffer_count;
    uint64_t buffer_words;
} memory_test;

static void fill_or_check(memory_test *t, bool checking, cl_ulong scramble, cl_ulong mask) {
    for (size_t i = 0; i < t->buffer_count; i++) {
        const cl_ulong address = i * t->buffer_words;
        for (cl_ulong offset = 0; offset < t->buffer_words; offset += LAUNCH_WORDS) {
            const cl_uint challenge = checking ? (cl_uint)host_random() : 0;
            t->challenges += challenge;
            const bytes_view arguments[] = {ARGUMENT(t->buffers[i]), ARGUMENT(offset),
                                            ARGUMENT(address),       ARGUMENT(scramble),
                                            ARGUMENT(mask),          ARGUMENT(t->counts),
                                            ARGUMENT(challenge)};
            session_launch(
                &t->session, checking ? t->check : t->fill,
                (group_counts){SMALLER(t->buffer_words - offset, LAUNCH_WORDS) / THREADS, 1, 1},
                THREADS, arguments, COUNT_OF(arguments) - (checking ? 0 : 2));
            pacer_add_piece(&t->pacer, 1);
        }
    }
}

/* Each round inverts the one before, so that every bit has to change. */
static memtest_pass run_pattern(memory_test *t, const char *name, uint64_t scramble,
                                uint64_t mask) {
    const double start = clock_seconds();
    session_clear(&t->session, t->counts, sizeof(cl_uint2));
    t->challenges = 0;
    for (int round = 0; round < ROUNDS; round++, mask = ~mask) {
        fill_or_check(t, false, scramble, mask);
        fill_or_check(t, true, scramble, mask);
    }
    session_read(&t->session, t->counts_seen, t->counts, sizeof(cl_uint2));
    pacer_drain(&t->pacer);
    session_finish(&t->session);
    if (!t->session.failed && t->counts_seen[1] != t->challenges)
        t->session.failed = !fail_device(&t->session.why, "the device does not answer truly");
    return (memtest_pass){name, t->buffer_count * t->buffer_words * sizeof(cl_ulong),
                          t->session.failed ? 0 : t->counts_seen[0], clock_seconds() - start};
}

bool memtest_run(const device_info *device, uint64_t size, restraint limits,
                 void (*report)(void *, memtest_pass), void *context, failure *why) {
    const uint64_t piece = LARGER(SMALLER(device->max_buffer / MIB, BUFFER_MIB), 1);
    if (!size)
        size = SMALLER(SMALLER(device->memory / 4 * 3, device_free_memory(device)),
                       (device->is_gpu ? piece * MOST_BUFFERS : CPU_MIB) * MIB);
    const uint64_t mebibytes = DIVIDE_UP(size, MIB), count = DIVIDE_UP(mebibytes, piece);
    if (size > device->memory || count > MOST_BUFFERS) {
        return fail_input(why, "%s has only %" PRIu64 " MiB; ask --memtest for less",
                          device->name.text, device->memory / MIB);
    }
    memory_test t = {.buffer_count = count,
                     .buffer_words = mebibytes / count * MIB / sizeof(cl_ulong)};
    session *s = &t.session;
    program code;
    pacer_open(&t.pacer, s, device, limits);
    program_open(&code, s, embedded_kernel("device/memtest.cl"), "-cl-std=CL1.2");
    t.fill = program_kernel(&code, s, "fill_memory");
    t.check = program_kernel(&code, s, "check_memory");
    t.counts = session_buffer(s, sizeof(cl_uint2), NULL);
    t.counts_seen = session_pinned(s, sizeof(cl_uint2));
    for (size_t i = 0; i < count; i++)
        t.buffers[i] = session_buffer(s, t.buffer_words * sizeof(cl_ulong), NULL);

    const struct {
        const char *name;
        uint64_t scramble, mask;
    } patterns[] = {{"zeros and ones", 0, 0},
                    {"alternate bits", 0, 0x5555555555555555},
                    {"alternate bytes", 0, 0x00ff00ff00ff00ff},
                    {"addresses", 1, 0},
                    {"random", host_random() | 1, host_random()}};
    for (size_t i = 0; i < COUNT_OF(patterns) && !s->failed; i++) {
        const memtest_pass pass =
            run_pattern(&t, patterns[i].name, patterns[i].scramble, patterns[i].mask);
        if (!s->failed) report(context, pass);
    }
    program_close(&code);
    session_close(s);
    return !s->failed || fail(why, "%s; %s", s->why.text,
                              s->why.blame == BLAME_DEVICE ? "do not trust this card"
                                                           : "--memtest=MIB tests less memory");
}
