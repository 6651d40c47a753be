/* --report: what the project needs to know of a card that it has never run on. The text names no
 * person, computer, file or serial number. */
#include "cli/commands.h"

#include "base/log.h"
#include "base/stop.h"
#include "cli/each_device.h"
#include "cli/known.h"
#include "cli/known_factors.h"
#include "cli/verdicts.h"
#include "engine/measure.h"
#include "engine/setup/setup.h"
#include "opencl/bandwidth.h"
#include "opencl/memtest.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { TESTED_MEMORY_BYTES = 256 << 20, LONGEST_CAUSE = 400 };

/* A quick exponent, and then some of the sizes that GIMPS is double-checking and testing now. */
static const uint32_t USUAL_EXPONENTS[] = {1398269, 82589933, 90000049, 136279841, 147999989, 0};
static const double TIMED_SECONDS = 2, MOST_RESIDUE_SECONDS = 30;

/* A device that takes this long for each bit of the exponent would need years for one of GIMPS's
 * tests. */
static const double SLOWEST_USEFUL_SECONDS = 2e-10;

typedef struct {
    path file;
    text_builder lines;
    unsigned rows, failures;
    bool is_unsaved;
    failure *why; /* the cause, if it is unsaved */
} report;

/* The report is saved at every step, so that even a crash of the driver leaves something to
 * send. */
static void save(report *r, const char *ending) {
    const bytes_view parts[] = {{text_end(&r->lines), r->lines.size}, {ending, strlen(ending)}};
    r->is_unsaved = !file_replace(r->file.text, NULL, parts, COUNT_OF(parts), r->why);
}

PRINTF_LIKE(2) static void say(report *r, const char *format, ...) {
    const size_t start = r->lines.size;
    va_list values;
    va_start(values, format);
    text_add_list(&r->lines, format, values);
    va_end(values);
    log_output("%s", text_end(&r->lines) + start);
    text_add(&r->lines, "\n");
}

static void begin_step(report *r, const char *subject) {
    save(r, label_of("UNFINISHED: it ended during %s\n", subject).text);
}

/* Whether a word looks like a file's path. The slash in a plan is followed by a digit. */
static bool is_path(const char *word) {
    for (; *word; word++) {
        if (*word == '\\' || (*word == '/' && !isdigit((unsigned char)word[1]))) return true;
    }
    return false;
}

/* Paths are left out, since a compiler's messages name files in the user's home. */
static failure without_paths(failure cause) {
    text_builder line = {0};
    for (char *rest = cause.text, *word; (word = strsep(&rest, " \t\r\n"));) {
        make_printable(word);
        if (*word) text_add(&line, " %s", is_path(word) ? "(file)" : word);
    }
    auto_free char *text = text_end(&line);
    fail(&cause, "%.*s", LONGEST_CAUSE, trim(text));
    return cause;
}

static void say_cause(report *r, const char *title, failure cause) {
    say(r, "%s: %s", title, without_paths(cause).text);
}

/* Returns the row, to which more may be added. `cause` is NULL if it has passed. */
static json_t *add_row(const char *test, const engine_preferences *preferences, uint32_t exponent,
                       const char *result, const failure *cause) {
    const failure shown = cause ? without_paths(*cause) : (failure){0};
    json_t *row = row_of_check(test, engine_kind_name(preferences->kind), mersenne_number(exponent),
                               result, cause ? &shown : NULL);
    record_row(row);
    return row;
}

static void say_failure(report *r, const char *subject, const failure *cause) {
    say_cause(r, label_of("FAILED, %s", subject).text, *cause);
    r->failures++;
}

static void describe(report *r, const device_info *d, const engine_request *request) {
    say(r, "cllucas %s", CLLUCAS_VERSION);
    say(r, "Device: %s, %s of maker %04x, %u compute units at %u MHz, %" PRIu64 " MiB, %s",
        d->name.text,
        d->is_integrated ? "integrated GPU"
        : d->is_gpu      ? "GPU"
                         : "CPU",
        d->maker, d->compute_units, d->megahertz, d->memory >> 20,
        d->has_fp64 ? "FP64" : "no FP64");
    say(r, "Driver: %s, OpenCL %u.%u, %zu threads and %" PRIu64 " KiB for a group", d->driver.text,
        d->opencl_version / 10, d->opencl_version % 10, d->max_threads,
        d->promised_local_memory >> 10);
    record_fact("driver", json_printable(d->driver.text));
    record_fact("memory_bytes", json_integer((json_int_t)d->memory));
    const engine_preferences *chosen = &request->preferences;
    const restraint limits = chosen->restraint;
    if (chosen->max_threads || chosen->max_local_memory || chosen->plain_opencl || limits.polite)
        say(r, "Settings: threads %u, local memory %u, polite %u%s", chosen->max_threads,
            chosen->max_local_memory >> 10, limits.polite,
            chosen->plain_opencl ? ", plain OpenCL" : "");
    if (limits.duty_percent || limits.max_celsius)
        say(r, "Held back by: duty %u, max temperature %u", limits.duty_percent,
            limits.max_celsius);
}

static void count_errors(void *total, memtest_pass pass) { *(uint64_t *)total += pass.errors; }

static void check_memory(report *r, const device_info *device, restraint limits) {
    const uint64_t size = SMALLER(TESTED_MEMORY_BYTES, device->memory / 4);
    uint64_t errors = 0;
    memory_speed speed;
    failure cause;
    begin_step(r, "the test of memory");
    if (!memtest_run(device, size, limits, count_errors, &errors, &cause) ||
        (errors && !fail(&cause, "%" PRIu64 " words read back wrong", errors)) ||
        !bandwidth_measure(device, &speed, &cause)) {
        say_failure(r, "memory", &cause);
        record_fact("memory", json_pack("{ss so}", "result", "fail", "cause",
                                        json_printable(without_paths(cause).text)));
        return;
    }
    record_fact("memory",
                json_pack("{ss sf sI}", "result", "pass", "bytes_per_second",
                          speed.bytes_per_second, "cache_bytes", (json_int_t)speed.cache_bytes));
    say(r, "Memory: no errors in %" PRIu64 " MiB, %.0f GB/s, cache of about %" PRIu64 " MiB",
        size >> 20, speed.bytes_per_second / 1e9, speed.cache_bytes >> 20);
}

/* Compares with another program's residue, if there is one and that is quick. */
static bool check_known_residue(engine *e, label *references, failure *why) {
    for (const known_residue *row = KNOWN_RESIDUES; row < KNOWN_RESIDUES + KNOWN_RESIDUE_COUNT;
         row++) {
        if (!modulus_equals(row->modulus, e->modulus) ||
            row->iteration * e->squaring_seconds > MOST_RESIDUE_SECONDS)
            continue;
        AUTO_STATE(state);
        *references = label_of("%s,%s", references->text, row->source);
        return run_first_iterations(e, *row, &state, &(measurement){0}, why) &&
               check_known(*row, &state, why);
    }
    return true;
}

/* Opening the engine checks it against GMP. Returns an iteration's time, or 0 after a failure. */
static double check_exponent(report *r, const engine_request *request) {
    const label subject = label_of("%s at %u", engine_kind_name(request->preferences.kind),
                                   request->problem.modulus.exponent);
    const engine_preferences *preferences = &request->preferences;
    const uint32_t p = request->problem.modulus.exponent;
    label references = {"gmp"};
    measurement m = {0};
    failure cause;
    begin_step(r, subject.text);
    auto_engine *e = engine_open(request, &cause);
    if (e && e->about.passed_over.text[0] && e->about.passed_over.blame == BLAME_DEVICE) {
        say_failure(r, subject.text, &e->about.passed_over);
        add_row("random", preferences, p, "fail", &e->about.passed_over);
    } else if (e && e->about.passed_over.text[0]) {
        say_cause(r, label_of("Passed over, %s", subject.text).text, e->about.passed_over);
    }
    if (e && engine_measure(e, TIMED_SECONDS, UINT32_MAX, &m, &cause) &&
        check_known_residue(e, &references, &cause)) {
        say(r, "%-6s %10u %8s %10.2f %9.4f  %-11s %s", engine_kind_name(e->about.kind),
            e->modulus.exponent, length_text(e->about.length).text, m.iteration_seconds * 1e6,
            m.roundoff, references.text, e->about.plan.text);
        json_t *row = add_row("random", preferences, p, "pass", NULL);
        row_put_measurement(row, e->about.length, m);
        json_put_text(row, "against", references.text);
        json_put_text(row, "plan", e->about.plan.text);
        r->rows++;
    } else if (!e && is_refusal(cause.blame)) {
        say_cause(r, label_of("Skipped, %s", subject.text).text, cause);
        add_row("random", preferences, p, "skipped", &cause);
    } else {
        add_row("random", preferences, p, "fail", &cause);
        say_failure(r, label_of("%s %s", subject.text, e ? e->about.plan.text : "on opening").text,
                    &cause);
    }
    return m.iteration_seconds;
}

static void check_engine(report *r, const exponent_list *list, bool is_named,
                         engine_request request) {
    for (size_t i = 0; i < list->count; i++) {
        request.problem.modulus.exponent = list->exponents[i];
        if (check_exponent(r, &request) < SLOWEST_USEFUL_SECONDS * list->exponents[i] || is_named)
            continue;
        say(r, "Skipped, %s at larger exponents: too slow",
            engine_kind_name(request.preferences.kind));
        return;
    }
}

static void check_trial_factoring(report *r, const engine_preferences *preferences) {
    const label subject = label_of("trial factoring with %s", engine_kind_name(preferences->kind));
    trial_outcome found;
    failure cause;
    begin_step(r, subject.text);
    if (!check_known_factor(KNOWN_FACTORS[0], preferences, TIMED_SECONDS, &found, &cause)) {
        say_failure(r, subject.text, &cause);
        add_row("TF", preferences, KNOWN_FACTORS[0].exponent, "fail", &cause);
        return;
    }
    json_t *row = add_row("TF", preferences, KNOWN_FACTORS[0].exponent, "pass", NULL);
    json_put(row, "bits", json_integer(found.bits));
    json_put(row, "ghz_days_a_day", json_measurement(found.credit));
    say(r, "Trial factoring in %s, to %u bits: %.0f GHz-days a day; agrees with gmp",
        found.arithmetic.text, found.bits, found.credit);
    r->rows++;
}

static void check_device(report *r, const exponent_list *list, bool is_named,
                         engine_request request, const engine_options *engines) {
    const device_info *device = &engines->device;
    describe(r, device, &request);
    check_memory(r, device, request.preferences.restraint);
    say(r, "%-6s %10s %8s %10s %9s  %-11s %s", "engine", "exponent", "length", "us/iter",
        "round-off", "agrees with", "plan");
    for (size_t i = 0; i < engines->count; i++) {
        request.preferences.kind = engines->kinds[i];
        check_engine(r, list, is_named, request);
    }
    for (size_t i = 0; !is_named && i < engines->count; i++) {
        request.preferences.kind = engines->kinds[i];
        check_trial_factoring(r, &request.preferences);
    }
    say(r, "Passed %u, failed %u.", r->rows, r->failures);
    save(r, "");
}

static bool report_on_device(const invocation *run, engine_request request, void *unused,
                             failure *why) {
    (void)unused;
    engine_options engines;
    auto_exponent_list list = {0};
    if (request.preferences.kind == ENGINE_GMP)
        return fail_input(why, "--report is about an OpenCL device; drop --engine gmp");
    request.preferences.recheck = true;
    if (!invocation_exponents(run, request, USUAL_EXPONENTS, &list, why) ||
        !engine_options_find(&request.preferences, &engines, why))
        return false;
    report r = {path_of("cllucas-report-%u.txt", engines.device.number), .why = why};
    begin_step(&r, "the start");
    if (!r.is_unsaved) check_device(&r, &list, run->rest.count > 0, request, &engines);
    free(text_end(&r.lines));
    if (r.is_unsaved) return false;
    log_note("this report is in %s; nothing has been sent", r.file.text);
    if (r.failures) return fail(why, "a check FAILED; do not trust this device or its driver");
    return r.rows > 0 ||
           fail(why, "every row was skipped, so nothing is known; name a smaller exponent");
}

bool command_report(invocation *run, failure *why) {
    stop_allow_failure("the report's check");
    return check_each_device(run, true, report_on_device, NULL, why);
}
