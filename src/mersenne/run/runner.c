#include "mersenne/run/runner.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/stop.h"

#include <math.h>

static const double MEMORY_SECONDS = 30, ESTIMATE_WORTH_SECONDS = 0.05;

void speed_add(speed_meter *meter, double seconds, uint32_t iterations) {
    const double kept = exp(-seconds / MEMORY_SECONDS);
    meter->seconds = kept * meter->seconds + seconds;
    meter->iterations = kept * meter->iterations + iterations;
}

/* `estimate` counts until the run has lasted long enough to outweigh it. */
static double speed_iteration_seconds(const speed_meter *meter, double estimate) {
    return (meter->seconds + ESTIMATE_WORTH_SECONDS) /
           (meter->iterations + ESTIMATE_WORTH_SECONDS / estimate);
}

/* Building a plan cannot be interrupted, so everything is saved first and a stop may just exit. */
bool runner_open_engine(runner *r) {
    failure unsaved;
    const bool saved = saver_flush(&r->saver, &unsaved);
    engine_request request = r->options->engine;
    request.problem.modulus = r->start.modulus;
    request.ruled_out.least_length =
        LARGER(request.ruled_out.least_length, r->good.history.least_length);
    const uint32_t stop_after = r->options->stop_after ? r->options->stop_after : UINT32_MAX;
    request.problem.squarings_ahead =
        SMALLER(stop_after, r->start.last_iteration) - r->good.iteration;
    request.problem.registers = r->start.sequence->engine_registers;
    request.problem.only_squares = r->start.sequence->only_squares;
    request.problem.skips_check =
        request.problem.skips_check || r->start.sequence->skips_exact_check;
    request.ruled_out.never_wait = request.ruled_out.never_wait || r->slow_plan.is_in_use;
    request.ruled_out.wait_expired = r->slow_plan.is_uncounted && !request.preferences.plan;
    r->slow_plan.is_uncounted = false;
    if (r->confirming_kind != ENGINE_AUTOMATIC)
        request = confirming_request(request, r->confirming_kind);

    if (saved) stop_allow_exit();
    const progress now = {r->start.sequence->name,    r->start.modulus,
                          r->good.iteration,          r->start.last_iteration,
                          .history = r->good.history, .activity = "preparing the kernels"};
    runner_show(r, &now);
    engine_close(r->engine);
    r->engine = r->options->open_engine(&request, r->why);
    if (saved) stop_forbid_exit();
    r->speed = (speed_meter){0};
    if (r->engine) {
        if (r->engine->about.has_settled) r->slow_plan.is_in_use = false;
        log_detail("%s %s: length %s on %s, plan %s", modulus_name(r->start.modulus).text,
                   r->start.sequence->name, length_text(r->engine->about.length).text,
                   r->engine->about.device.text, r->engine->about.plan.text);
    }
    return r->engine != NULL;
}

progress runner_progress(runner *r) {
    const double now = clock_seconds();
    r->good.history.seconds += now - r->timed_until;
    r->timed_until = now;
    return (progress){.name = r->good.sequence->name,
                      .modulus = r->good.modulus,
                      .iteration = r->good.iteration,
                      .last_iteration = r->good.last_iteration,
                      .length = r->engine->about.length,
                      .device = r->engine->about.device.text,
                      .plan = r->engine->about.plan.text,
                      .pci_address = r->engine->about.pci_address.text,
                      .roundoff = r->last_stretch.roundoff,
                      .iteration_seconds = speed_iteration_seconds(
                          &r->speed, cursor_iteration_seconds(r->good.sequence, r->engine)),
                      .history = r->good.history,
                      .background_check = r->check ? r->good.sequence->check_name : NULL,
                      .iteration_squarings = r->good.sequence->iteration_squarings};
}

void runner_save(runner *r) {
    r->last_save = clock_seconds();
    saver_checkpoint(&r->saver, &r->good, r->good_is_verified);
}

void runner_show(const runner *r, const progress *now) {
    if (r->observer->on_progress) r->observer->on_progress(r->observer->context, now);
}

static void show_activity(void *context, const char *activity, double fraction) {
    progress now = runner_progress(context);
    now.activity = activity;
    now.activity_fraction = fraction;
    runner_show(context, &now);
}

bool runner_is_called_away(runner *r) {
    const run_observer *observer = r->observer;
    r->is_called_away =
        r->is_called_away || (observer->on_stretch && observer->on_stretch(observer->context));
    return r->is_called_away;
}

static bool is_called_away(void *r) { return runner_is_called_away(r); }

computation runner_computation(runner *r) {
    return (computation){
        .engine = r->engine, .show = show_activity, .is_called_away = is_called_away, .context = r};
}

void runner_report(runner *r, uint32_t iteration) {
    r->reported = iteration;
    progress now = runner_progress(r);
    now.iteration = iteration;
    if (r->observer->on_report)
        r->observer->on_report(r->observer->context, &now, &r->last_stretch);
}
