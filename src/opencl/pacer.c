#include "opencl/pacer.h"

#include "base/clock.h"

#include <math.h>

/* A batch may be one launch, and a display's watchdog ends those that pass about 50 ms. */
static const double BATCH_SECONDS = 0.025, POLITE_BATCH_SECONDS = 0.004;
static const double QUEUE_SECONDS = 0.15, WINDOW_SECONDS = 0.25, POLITE_PAUSE_SECONDS = 0.0005;
enum { MAX_BATCH_STEPS = 20000 };

uint32_t pacer_batch_size(const pacer *p) {
    const double seconds = p->polite_steps ? POLITE_BATCH_SECONDS : BATCH_SECONDS;
    const uint32_t usual = p->most_steps ? p->most_steps / 4 : MAX_BATCH_STEPS;
    const double most = p->polite_steps ? SMALLER(p->polite_steps, usual) : usual;
    return (uint32_t)fmax(1, fmin(most, seconds / p->step_seconds));
}

/* A pause of the host looks like a slow device, so the estimate moves by a bounded factor. */
static void learn_speed(pacer *p, uint32_t steps) {
    const double now = clock_seconds(), elapsed = now - p->window_start;
    p->window_steps += steps;
    if (elapsed < WINDOW_SECONDS) return;
    if (p->window_start > 0)
        p->step_seconds = fmin(elapsed / (double)p->window_steps, 2 * p->step_seconds);
    p->window_start = now;
    p->window_steps = 0;
}

static void retire_oldest(pacer *p, double poll_seconds) {
    const size_t index = p->oldest++ % PACER_MAX_BATCHES;
    session_await(p->session, &p->batches[index].mark, poll_seconds);
    p->queued_steps -= p->batches[index].steps;
    learn_speed(p, p->batches[index].steps);
}

void pacer_add(pacer *p, uint32_t steps) {
    const size_t index = p->next++ % PACER_MAX_BATCHES;
    p->batches[index].mark = session_mark(p->session);
    p->batches[index].steps = steps;
    p->queued_steps += steps;
    if (p->polite_steps) {
        retire_oldest(p, 0);
        clock_sleep(POLITE_PAUSE_SECONDS);
    }
    while (p->next - p->oldest > 1) {
        const double queued = (double)p->queued_steps * p->step_seconds;
        if (queued <= QUEUE_SECONDS && (!p->most_steps || p->queued_steps <= p->most_steps) &&
            p->next - p->oldest < PACER_MAX_BATCHES)
            break;
        retire_oldest(p, fmin(queued, QUEUE_SECONDS) / 16);
    }
}

void pacer_add_piece(pacer *p, double steps) {
    p->unbatched_steps += steps;
    if (2 * p->unbatched_steps < pacer_batch_size(p)) return;
    const double whole = ceil(p->unbatched_steps);
    p->unbatched_steps -= whole;
    pacer_add(p, (uint32_t)whole);
}

void pacer_drain(pacer *p) {
    while (p->oldest < p->next) retire_oldest(p, 0);
    p->window_start = 0;
}
