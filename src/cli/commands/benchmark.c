/* --benchmark and --tune, which take the same list of exponents. */
#include "cli/commands.h"

#include "base/log.h"
#include "base/stop.h"
#include "cli/display.h"
#include "cli/each_device.h"
#include "engine/setup/setup.h"
#include "mersenne/exponent.h"
#include "opencl/sensors.h"

#include <inttypes.h>
#include <math.h>

static const uint32_t USUAL_EXPONENTS[] = {1398269,  6972593,  20996011,
                                           57885161, 82589933, 136279841};
static const double TIMED_SECONDS = 2, TUNING_SECONDS = 600;

/* The usual list ends where a device is too slow for larger exponents to be of use. */
static const double SLOWEST_USEFUL_SECONDS = 0.01;

static bool time_exponent(const engine_request *request, json_t *rows, bool is_first,
                          measurement *m, failure *why) {
    engine *e = engine_open(request, why);
    const bool measured = e && engine_measure(e, TIMED_SECONDS, UINT32_MAX, m, why);
    const double watts = measured ? sensors_read(e->about.pci_address.text).watts : NAN;
    if (measured && rows) {
        json_array_append_new(
            rows,
            json_pack("{sI sI sf sf sI ss ss ss ss? sI sI so}", "exponent",
                      (json_int_t)e->modulus.exponent, "fft_length", (json_int_t)e->about.length,
                      "microseconds", m->iteration_seconds * 1e6, "roundoff", m->roundoff,
                      "iterations", (json_int_t)m->iterations, "engine",
                      engine_kind_name(e->about.kind), "plan", e->about.plan.text, "device",
                      e->about.device.text, "device_id", request->preferences.device, "bytes",
                      (json_int_t)e->about.traffic_bytes, "passes", (json_int_t)e->about.trips,
                      "joules", json_measurement(watts * m->iteration_seconds)));
    } else if (measured) {
        if (is_first) {
            log_output("Benchmark of %s", e->about.device.text);
            log_output("%10s %8s %12s %10s  %s", "exponent", "length", "us/iter", "round-off",
                       "plan");
        }
        log_output("%10" PRIu32 " %8s %12.2f %10.4f  %s", e->modulus.exponent,
                   length_text(e->about.length).text, m->iteration_seconds * 1e6, m->roundoff,
                   e->about.plan.text);
        if (e->about.trips)
            log_note("an iteration moves %.1f MB in %" PRIu32 " passes over memory, at %.0f GB/s",
                     (double)e->about.traffic_bytes / 1e6, e->about.trips,
                     (double)e->about.traffic_bytes / 1e9 / m->iteration_seconds);
        if (!isnan(watts))
            log_note("an iteration takes %.3g mJ, at %.0f W", watts * m->iteration_seconds * 1e3,
                     watts);
    }
    engine_close(e);
    return measured;
}

static bool take_exponent(const invocation *run, size_t index, engine_request *request,
                          failure *why) {
    if (!run->rest.count) request->problem.modulus.exponent = USUAL_EXPONENTS[index];
    return (!run->rest.count ||
            exponent_parse(run->rest.words[index], &request->problem.modulus.exponent, why)) &&
           engine_request_check(request, why);
}

static size_t exponent_count(const invocation *run) {
    return run->rest.count ? run->rest.count : COUNT_OF(USUAL_EXPONENTS);
}

static bool check_all(const invocation *run, engine_request *request, failure *why) {
    bool fine = true;
    for (size_t i = 0; fine && i < exponent_count(run); i++)
        fine = take_exponent(run, i, request, why);
    return fine;
}

static void show_candidate(const char *plan, uint32_t length, double iteration_seconds,
                           const failure *why) {
    if (why) {
        log_output("%8s %12s  %s: %s", length_text(length).text, "failed", plan, why->text);
    } else {
        log_output("%8s %12.2f  %s", length_text(length).text, iteration_seconds * 1e6, plan);
    }
}

static bool tune_device(const invocation *run, engine_request request, void *unused, failure *why) {
    (void)unused;
    bool fine = check_all(run, &request, why);
    for (size_t i = 0; fine && i < exponent_count(run) && take_exponent(run, i, &request, why);
         i++) {
        label winner;
        log_output("Tuning %s", modulus_name(request.problem.modulus).text);
        log_output("%8s %12s  %s", "length", "us/iter", "plan");
        fine = engine_tune(&request, TUNING_SECONDS, show_candidate, &winner, why);
        if (fine) log_output("Remembered %s", winner.text);
    }
    return fine;
}

bool command_tune(invocation *run, failure *why) {
    if (run->work.run.engine.preferences.kind == ENGINE_GMP)
        return fail_input(why, "--engine gmp has nothing to tune");
    stop_allow_exit();
    return check_each_device(run, true, tune_device, NULL, why);
}

static bool time_device(const invocation *run, engine_request request, void *rows, failure *why) {
    request.problem.skips_check = run->chosen.prp;
    bool fine = check_all(run, &request, why);
    measurement m = {0};
    for (size_t i = 0; fine && i < exponent_count(run) &&
                       (run->rest.count || m.iteration_seconds < SLOWEST_USEFUL_SECONDS);
         i++)
        fine =
            take_exponent(run, i, &request, why) && time_exponent(&request, rows, i == 0, &m, why);
    return fine;
}

/* The rows of the devices that work are printed in any case. */
bool command_benchmark(invocation *run, failure *why) {
    json_auto_t *rows = run->chosen.json ? must_have(json_array()) : NULL;
    stop_allow_exit();
    const bool is_timed = check_each_device(run, true, time_device, rows, why);
    const bool is_shown =
        json_array_size(rows) == 0 || display_json(rows, is_timed ? why : &(failure){0});
    return is_timed && is_shown;
}
