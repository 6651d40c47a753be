/* --benchmark and --tune, which take the same list of exponents. */
#include "cli/commands.h"

#include "base/log.h"
#include "base/stop.h"
#include "cli/display.h"
#include "cli/each_device.h"
#include "engine/measure.h"
#include "engine/setup/setup.h"
#include "opencl/sensors.h"

#include <math.h>

static const uint32_t USUAL_EXPONENTS[] = {1398269,  6972593,   20996011, 57885161,
                                           82589933, 136279841, 0};
static const double TIMED_SECONDS = 2, TUNING_SECONDS = 600;

/* The usual list ends where a device is too slow for larger exponents to be of use. */
static const double SLOWEST_USEFUL_SECONDS = 0.01;

static json_t *row_of(const engine *e, const char *device_id, measurement m, double watts) {
    json_t *row = json_object();
    number_put(row, e->modulus);
    json_object_update_new(
        row,
        json_pack("{sI sf sf sI ss ss ss ss? sI sI so}", "fft_length", (json_int_t)e->about.length,
                  "microseconds", m.iteration_seconds * 1e6, "roundoff", m.roundoff, "iterations",
                  (json_int_t)m.iterations, "engine", engine_kind_name(e->about.kind), "plan",
                  e->about.plan.text, "device", e->about.device.text, "device_id", device_id,
                  "bytes", (json_int_t)e->about.traffic_bytes, "passes", (json_int_t)e->about.trips,
                  "joules", json_measurement(watts * m.iteration_seconds)));
    return row;
}

static void show_row(const engine *e, bool is_first, measurement m, double watts) {
    const double traffic = (double)e->about.traffic_bytes, seconds = m.iteration_seconds;
    if (is_first) {
        log_output("Benchmark of %s", e->about.device.text);
        log_output("%10s %8s %12s %10s  %s", "exponent", "length", "us/iter", "round-off", "plan");
    }
    log_output("%10s %8s %12.2f %10.4f  %s", modulus_key(e->modulus).text,
               length_text(e->about.length).text, seconds * 1e6, m.roundoff, e->about.plan.text);
    if (e->about.trips)
        log_note("an iteration moves %.1f MB in %u passes over memory, at %.0f GB/s", traffic / 1e6,
                 e->about.trips, traffic / 1e9 / seconds);
    if (!isnan(watts))
        log_note("an iteration takes %.3g mJ, at %.0f W", watts * seconds * 1e3, watts);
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
    auto_exponent_list list = {0};
    if (!invocation_exponents(run, request, USUAL_EXPONENTS, &list, why)) return false;
    for (size_t i = 0; i < list.count; i++) {
        label winner;
        request.problem.modulus.exponent = list.exponents[i];
        log_output("Tuning %s", modulus_name(request.problem.modulus).text);
        log_output("%8s %12s  %s", "length", "us/iter", "plan");
        if (!engine_tune(&request, TUNING_SECONDS, show_candidate, &winner, why)) return false;
        log_output("Remembered %s", winner.text);
    }
    return true;
}

bool command_tune(invocation *run, failure *why) {
    if (run->work.run.engine.preferences.kind == ENGINE_GMP)
        return fail_input(why, "--engine gmp has nothing to tune");
    stop_allow_exit();
    return check_each_device(run, true, tune_device, NULL, why);
}

static bool time_device(const invocation *run, engine_request request, void *rows, failure *why) {
    auto_exponent_list list = {.rule.takes_plus_one = true};
    measurement m = {0};
    request.problem.skips_check = run->chosen.prp;
    if (!invocation_exponents(run, request, USUAL_EXPONENTS, &list, why)) return false;
    for (size_t i = 0; i < list.count; i++) {
        if (!run->rest.count && m.iteration_seconds >= SLOWEST_USEFUL_SECONDS) break;
        request.problem.modulus = exponent_list_number(&list, i);
        request.problem.skips_check |= request.problem.modulus.is_plus_one; /* whose test is PRP */
        auto_engine *e = engine_open(&request, why);
        if (!e || !engine_measure(e, TIMED_SECONDS, UINT32_MAX, &m, why)) return false;
        const double watts = sensors_read(e->about.pci_address.text).watts;
        if (rows) json_array_append_new(rows, row_of(e, request.preferences.device, m, watts));
        if (!rows) show_row(e, i == 0, m, watts);
    }
    return true;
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
