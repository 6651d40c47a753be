/* A context and an in-order queue on one device.
 *
 * The first failure sticks: later calls do nothing, so a caller can queue a whole sequence and
 * test `failed` once. No call but session_spin spins a CPU core while it waits. */
#pragma once

#include "base/files.h"
#include "opencl/device.h"

enum { SESSION_MAX_BUFFERS = 64 };

typedef struct {
    device_info device;
    cl_context context;
    cl_command_queue queue;
    bool failed;
    failure why;

    /* While this is set, the launches are kept for session_take_busy_seconds. */
    bool times_launches;
    cl_event *launches;
    size_t launch_count;

    struct {
        cl_mem buffer;
        void *mapped;
    } owned[SESSION_MAX_BUFFERS];
    size_t owned_count;
} session;

void session_open(session *s, const device_info *device);
void session_open_timed(session *s, const device_info *device); /* so that it can time launches */
void session_open_beside(session *s, const session *other);     /* in its context */
void session_close(session *s);                                 /* releases every buffer too */

/* NVIDIA's driver takes longer to make and to end a context than a short job does. So this closes
 * a session but keeps its context, for the next one on that device. A kept context holds some of
 * the card's memory, so a process that has nothing more to do must release it. */
void session_close_for_next(session *s);
void session_release_kept_context(void);

/* Records the outcome of an OpenCL call. Returns false if it, or an earlier one, failed. */
bool session_check(session *s, cl_int code, const char *action);

/* A device buffer, with a copy of `contents` unless that is NULL. */
cl_mem session_buffer(session *s, size_t size, const void *contents);

/* Host memory that the device reads and writes directly. */
void *session_pinned(session *s, size_t size);

/* How many work groups a launch has in each dimension. */
typedef struct {
    size_t x, y, z;
} group_counts;

/* These are queued, and return at once. */
void session_write(session *s, cl_mem to, const void *from, size_t size);
void session_read(session *s, void *to, cl_mem from, size_t size);
void session_copy(session *s, cl_mem to, cl_mem from, size_t size);
void session_clear(session *s, cl_mem buffer, size_t size);
void session_launch(session *s, cl_kernel kernel, group_counts groups, size_t threads,
                    const bytes_view *arguments, size_t count);

#define ARGUMENT(variable) ((bytes_view){&(variable), sizeof(__typeof__(variable))})
#define LAUNCH_GRID(s, kernel, counts, threads, ...)                                               \
    session_launch(s, kernel, counts, threads, (const bytes_view[]){__VA_ARGS__},                  \
                   sizeof((const bytes_view[]){__VA_ARGS__}) / sizeof(bytes_view))
#define LAUNCH(s, kernel, groups, threads, ...)                                                    \
    LAUNCH_GRID(s, kernel, ((group_counts){groups, 1, 1}), threads, __VA_ARGS__)

/* Starts what is queued, and marks its end. Every mark must be awaited once. */
cl_event session_mark(session *s);

/* Sleeps until the work before a mark is done, looking every `poll_seconds`; with 0,
 * often enough to return promptly. Accepts NULL. */
void session_await(session *s, cl_event *mark, double poll_seconds);

/* How long the device has spent on the launches that were kept, which must have ended. */
double session_take_busy_seconds(session *s);

void session_finish(session *s);

/* The same for a brief timing: it returns at once when the work is done. */
void session_spin(session *s);
