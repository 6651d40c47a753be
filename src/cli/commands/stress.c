/* --stress. Each device has a process of its own, so that all are loaded at once, and a crash or a
 * hang fails that one alone. Each sends its samples and then its verdict. */
#include "cli/commands.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/log.h"
#include "base/process.h"
#include "base/stop.h"
#include "cli/each_device.h"
#include "cli/verdicts.h"
#include "engine/setup/setup.h"
#include "stress/tally.h"

#include <string.h>

static const double SHOWN_SECONDS = 5;

/* A plain struct, since both sides are the same program. */
typedef struct {
    enum { SAMPLE, HAS_PASSED, HAS_FAILED } kind;
    stress_sample sample;
    failure why;
} message;

/* The side of one device. */

static child parent;

static void send_sample(const stress_sample *sample) {
    child_send(&parent, &(message){.kind = SAMPLE, .sample = *sample}, sizeof(message));
}

static void send_verdict(const failure *why) {
    const message last = {why ? HAS_FAILED : HAS_PASSED, .why = why ? *why : (failure){0}};
    child_send(&parent, &last, sizeof last);
}

static bool serve_parent(const char *device, stress_order order, failure *why) {
    if (!process_become_child(&parent, why)) return false;
    stop_set_exit_handler(send_verdict);
    order.request.preferences.device = device;
    order.on_sample = send_sample;
    send_verdict(stress_device(&order, why) ? NULL : why);
    return true;
}

/* The side that the user sees. */

typedef struct {
    stress_tally tally;
    double next_line;
    uint32_t shown_load;
} device_watch;

static struct {
    verdict_list verdicts;
    device_watch *devices;
    double start;
    bool prints_json;
} watched;

static label elapsed_text(void) { return duration_text(clock_seconds() - watched.start); }

static void show_sample(size_t index, const stress_sample *sample) {
    device_watch *d = &watched.devices[index];
    const char *title = watched.verdicts.of[index].title.text;
    tally_add(&d->tally, sample);
    if (sample->load == d->shown_load && clock_seconds() < d->next_line) return;
    d->shown_load = sample->load;
    d->next_line = clock_seconds() + SHOWN_SECONDS;
    log_output("%8s  %.*s %s", elapsed_text().text, (int)strcspn(title, "("), title,
               sample_text(sample).text);
}

/* Returns whether the device's process has more to say. */
static bool take_message(size_t index, child *process) {
    device_verdict *v = &watched.verdicts.of[index];
    message m;
    const bool is_heard = child_receive(process, &m, sizeof m);
    if (is_heard && m.kind == SAMPLE) {
        show_sample(index, &m.sample);
        return true;
    }
    const ending how = child_end(process);
    if (!is_heard) fail(&m.why, "its process %s", how.text.text);
    v->why = m.why;
    v->outcome = is_heard && m.kind == HAS_PASSED ? PASSED : FAILED;
    if (v->outcome == PASSED || v->why.blame == BLAME_INPUT) return false;
    fail_again(&v->why, "after %s, %s", elapsed_text().text, v->why.text);
    log_note("%s has failed %s", v->title.text, v->why.text);
    return false;
}

static bool give_verdicts(failure *why) {
    for (size_t i = 0; i < watched.verdicts.count; i++) {
        const device_verdict *v = &watched.verdicts.of[i];
        const stress_tally *tally = &watched.devices[i].tally;
        const label slowdown = tally_slowdown_text(tally);
        log_output("%s: %s", v->title.text, tally_text(tally).text);
        if (slowdown.text[0]) log_output("%s %s", v->title.text, slowdown.text);
        tally_put(tally, v->record);
    }
    verdicts_show(&watched.verdicts, "PASS", "FAIL");
    return !watched.prints_json || verdicts_show_json(&watched.verdicts, why);
}

static void before_sudden_exit(const failure *unused) {
    (void)unused;
    give_verdicts(&(failure){0});
}

static bool start_process(const invocation *run, const char *device, child *process, failure *why) {
    auto_listing arguments = invocation_as_arguments(run);
    listing_add(&arguments, path_of("--stress=%s", run->chosen.stress).text);
    listing_add(&arguments, path_of("--as-worker=%s", device).text);
    for (size_t i = 0; i < run->rest.count; i++) listing_add(&arguments, run->rest.words[i]);
    return child_start(process, listing_as_arguments(&arguments), why);
}

static bool watch_processes(const invocation *run, const listing *devices, failure *why) {
    auto_free child *processes = allocate(devices->count, sizeof *processes);
    auto_free size_t *device_of = allocate(devices->count, sizeof *device_of);
    size_t running = 0, ready = 0;
    for (; running < devices->count; running++) {
        device_of[running] = running;
        if (!start_process(run, devices->names[running], &processes[running], why)) return false;
    }
    while (running > 0) {
        if (!children_wait(processes, running, &ready, why)) return false;
        if (take_message(device_of[ready], &processes[ready])) continue;
        processes[ready] = processes[--running];
        device_of[ready] = device_of[running];
    }
    return true;
}

static bool stress_devices(const invocation *run, const stress_order *order, failure *why) {
    const engine_preferences *preferences = &order->request.preferences;
    auto_listing devices = {0};
    if (!invocation_devices(run, &devices, why)) return false;
    auto_verdict_list verdicts = verdicts_begin(&devices, engine_needs_fp64(preferences));
    auto_free device_watch *watches = allocate(devices.count, sizeof *watches);
    watched = (__typeof__(watched)){verdicts, watches, clock_seconds(), run->chosen.json};
    log_output("Stress test for %s of:", duration_text(order->seconds).text);
    for (size_t i = 0; i < devices.count; i++) log_output("  %s", verdicts.of[i].title.text);
    note_restraint(preferences->restraint);
    host_keep_awake(true);
    stop_set_exit_handler(before_sudden_exit);
    stop_allow_failure("the stress test");
    const bool is_watched = watch_processes(run, &devices, why);
    stop_forbid_exit();
    stop_set_exit_handler(NULL);
    if (!is_watched || verdicts_are_all_refusals(&verdicts, why) || !give_verdicts(why))
        return false;
    const size_t failed = verdicts_count_failed(&verdicts);
    return failed == 0 || fail(why, "%zu of %zu device%s FAILED the stress test", failed,
                               devices.count, devices.count == 1 ? "" : "s");
}

bool command_stress(invocation *run, failure *why) {
    auto_exponent_list list = {0};
    stress_order order = {.request = run->work.run.engine};
    if (!option_duration("--stress", run->chosen.stress, &order.seconds, why)) return false;
    if (order.request.preferences.kind == ENGINE_GMP)
        return fail_input(why, "--stress is about OpenCL devices; drop --engine gmp");
    if (run->rest.count == 0 && order.request.preferences.length)
        return fail_input(why, "--stress chooses its own lengths; drop -f, or name an exponent");
    if (run->rest.count > 0 && !invocation_exponents(run, order.request, NULL, &list, why))
        return false;
    if (list.count > MOST_STRESS_EXPONENTS)
        return fail_input(why, "--stress takes at most %d exponents", MOST_STRESS_EXPONENTS);
    order.exponents = list.exponents;
    order.exponent_count = list.count;
    return run->chosen.as_worker ? serve_parent(run->chosen.as_worker, order, why)
                                 : stress_devices(run, &order, why);
}
