/* Keeps enough work queued that the device never idles, and little enough that a stop is prompt.
 * Work comes in batches of equal steps, whose speed the pacer learns as it goes. Under a restraint
 * it runs one short batch at a time, with a rest after each; its speed then includes the rests. */
#pragma once

#include "opencl/restraint.h"
#include "opencl/session.h"

enum { PACER_MAX_BATCHES = 64 };

typedef struct {
    session *session;
    restraint restraint;
    uint32_t most_steps; /* if not 0, no more are queued */
    double step_seconds;

    struct {
        cl_event mark;
        uint32_t steps;
    } batches[PACER_MAX_BATCHES];
    uint64_t oldest, next;
    uint64_t queued_steps;
    double unbatched_steps;

    double window_start; /* of the current measurement of speed */
    uint64_t window_steps;

    double credit; /* seconds of work that its duty allows the device now; may be negative */
    double earned_until;
} pacer;

/* Opens the session too, since a duty needs one that can time its launches. */
void pacer_open(pacer *p, session *s, const device_info *device, restraint limits);

uint32_t pacer_batch_size(const pacer *p);

/* Call after queueing a batch. Sleeps while too much is queued. */
void pacer_add(pacer *p, uint32_t steps);

/* The same for work in small pieces, which are gathered into batches. */
void pacer_add_piece(pacer *p, double steps);

void pacer_drain(pacer *p);
