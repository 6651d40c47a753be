#include "opencl/pacer.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/stop.h"
#include "opencl/sensors.h"
#include "opencl/thermostat.h"

#include <math.h>
#include <string.h>

/* A batch may be one launch, and a display's watchdog ends those that pass about 50 ms. */
static const double BATCH_SECONDS = 0.025, POLITE_BATCH_SECONDS = 0.004;
static const double QUEUE_SECONDS = 0.15, WINDOW_SECONDS = 0.25, POLITE_PAUSE_SECONDS = 0.0005;
static const double FIRST_STEP_SECONDS = 0.01; /* a guess, on the slow side */
enum { MAX_BATCH_STEPS = 20000 };

/* A batch and its rest together take less than a frame of a display at 60 Hz. */
static const double SLICE_SECONDS = 0.01;

/* How late the end of such a batch may be noticed, which keeps the duty below about 97%. */
static const double FINE_POLL_SECONDS = 0.0003;

/* Each wake-up costs the host time, so it looks at a full queue only a few times as that drains. */
enum { LOOKS_AT_A_QUEUE = 4 };

static const double READING_SECONDS = 0.2;

/* A card's warmth outlasts the engine that caused it. A process works on one card at a time. */
static struct {
    label pci_address;
    thermostat thermostat;
    double read_at;
    bool has_told;
} card;

static double set_duty(const pacer *p) {
    return p->restraint.duty_percent ? p->restraint.duty_percent / 100.0 : 1;
}

static double present_duty(const pacer *p) {
    return p->restraint.max_celsius ? fmax(card.thermostat.duty, LEAST_DUTY) : set_duty(p);
}

static void mind_temperature(pacer *p) {
    if (!p->restraint.max_celsius) return;
    const label *address = &p->session->device.pci_address;
    const double now = clock_seconds(), limit = p->restraint.max_celsius;
    if (strcmp(address->text, card.pci_address.text) != 0)
        card = (__typeof__(card)){.pci_address = *address};
    if (now - card.read_at < READING_SECONDS) return;
    const double celsius = sensors_read(address->text).celsius;
    const double old_duty = card.thermostat.duty;
    thermostat_update(&card.thermostat, celsius, limit, set_duty(p),
                      fmin(now - card.read_at, 2 * READING_SECONDS));
    card.read_at = now;
    if (old_duty > 0) p->step_seconds *= old_duty / card.thermostat.duty;
    if (!(celsius >= limit) || card.has_told) return;
    log_note("the card is at %.0f \u00b0C, and will do almost no work until it is below %.0f",
             celsius, limit);
    card.has_told = true;
}

void pacer_open(pacer *p, session *s, const device_info *device, restraint limits) {
    (limits.duty_percent || limits.max_celsius ? session_open_timed : session_open)(s, device);
    *p = (pacer){.session = s, .restraint = limits, .step_seconds = FIRST_STEP_SECONDS};
}

uint32_t pacer_batch_size(const pacer *p) {
    const uint32_t polite = p->restraint.polite;
    const double seconds = polite                ? POLITE_BATCH_SECONDS
                           : present_duty(p) < 1 ? SLICE_SECONDS
                                                 : BATCH_SECONDS;
    const uint32_t usual = p->most_steps ? p->most_steps / 4 : MAX_BATCH_STEPS;
    const double most = polite ? SMALLER(polite, usual) : usual;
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

static void earn(pacer *p) {
    const double now = clock_seconds();
    p->credit += present_duty(p) * (now - p->earned_until);
    p->earned_until = now;
}

/* The device earns time to work at the rate of its duty, and rests until it has paid for the last
 * batch by its own clock. So a sleep that lasts too long and the host's own work count as rest too,
 * though no more than a slice can be saved up. */
static void finish_slice(pacer *p) {
    while (p->oldest < p->next) retire_oldest(p, FINE_POLL_SECONDS);
    earn(p);
    p->credit =
        fmin(p->credit - session_take_busy_seconds(p->session), SLICE_SECONDS * present_duty(p));
    while (p->credit < 0 && !stop_requested()) {
        clock_sleep(fmin(-p->credit / present_duty(p), READING_SECONDS));
        earn(p);
        mind_temperature(p);
    }
}

void pacer_add(pacer *p, uint32_t steps) {
    const size_t index = p->next++ % PACER_MAX_BATCHES;
    p->batches[index].mark = session_mark(p->session);
    p->batches[index].steps = steps;
    p->queued_steps += steps;
    mind_temperature(p);
    if (p->session->times_launches || present_duty(p) < 1) finish_slice(p);
    p->session->times_launches = present_duty(p) < 1;
    if (p->restraint.polite) {
        while (p->oldest < p->next) retire_oldest(p, 0);
        clock_sleep(POLITE_PAUSE_SECONDS);
    }
    while (p->next - p->oldest > 1) {
        const double queued = (double)p->queued_steps * p->step_seconds;
        if (queued <= QUEUE_SECONDS && (!p->most_steps || p->queued_steps <= p->most_steps) &&
            p->next - p->oldest < PACER_MAX_BATCHES)
            break;
        retire_oldest(p, fmin(queued, QUEUE_SECONDS) / LOOKS_AT_A_QUEUE);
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
