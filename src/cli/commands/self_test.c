/* Checks a device against answers that owe nothing to it: GMP's, and other programs'. */
#include "cli/commands.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/stop.h"
#include "engine/fft/lengths.h"
#include "engine/gmp_engine.h"
#include "engine/measure.h"
#include "engine/residue.h"
#include "mersenne/exponent.h"
#include "mersenne/known.h"
#include "mersenne/sequence.h"
#include "opencl/device.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { ROUNDOFF_ITERATIONS = 10000 };
static const double QUICK_SECONDS = 55, LONGEST_ROW_SECONDS = 15, ROUNDOFF_SECONDS = 3;

typedef struct {
    engine_request request;
    uint32_t least, most; /* lengths */
    unsigned passed, failed;
    uint32_t timed_exponent; /* the largest so far, from which other speeds are estimated */
    double timed_seconds;
} self_test;

static engine *open_row(self_test *t, uint32_t exponent, uint32_t length, failure *why) {
    engine_request request = t->request;
    request.exponent = exponent;
    request.length = request.kind == ENGINE_GMP ? 0 : length;
    return engine_open(&request, why);
}

/* `e` is NULL, or `why` is not, for a row that failed. Closes the engine. */
static void end_row(self_test *t, const char *test, uint32_t exponent, engine *e, measurement m,
                    const char *reference, const failure *why) {
    if (t->passed + t->failed == 0) {
        if (e) log_output("Self-test of %s", e->device.text);
        log_output("%-6s %10s %8s %10s %10s %12s  %-9s %s", "test", "exponent", "length",
                   "iterations", "round-off", "us/iter", "against", "result");
    }
    log_output("%-6s %10" PRIu32 " %8s %10" PRIu32 " %10.4f %12.2f  %-9s %s%s", test, exponent,
               e ? length_text(e->length).text : "-", m.iterations, m.roundoff,
               m.iteration_seconds * 1e6, reference, why ? "FAILED: " : "ok", why ? why->text : "");
    ++*(why ? &t->failed : &t->passed);
    if (!why && exponent > t->timed_exponent) {
        t->timed_exponent = exponent;
        t->timed_seconds = m.iteration_seconds;
    }
    engine_close(e);
}

/* Takes a test through its first `count` iterations, with a random shift. */
static bool run_sequence(engine *e, test_kind kind, uint32_t count, test_state *state,
                         measurement *m, failure *why) {
    sequence_start(state, kind, e->exponent, NULL, 0);
    state->shift = (uint32_t)(host_random() % e->exponent);
    cursor c = cursor_load(e, 0, state);
    const double start = clock_seconds();
    cursor_advance(&c, count);
    const engine_report report = e->ops->wait(e);
    *m = (measurement){count, (clock_seconds() - start) / count, report.roundoff};
    cursor_snapshot(&c, false);
    return engine_report_check(e, report, why) &&
           engine_report_check(e, cursor_collect(&c, false, state), why);
}

/* For a row with no source, the same steps are run on GMP. */
static void check_sequence(self_test *t, known_residue row) {
    failure why;
    measurement m = {0};
    test_state found, exact;
    state_init(&found);
    state_init(&exact);
    engine *e = open_row(t, row.exponent, 0, &why);
    bool right = e && run_sequence(e, row.kind, row.iteration, &found, &m, &why);
    if (right && !row.source) {
        engine *oracle = gmp_engine_open(row.exponent);
        right = run_sequence(oracle, row.kind, row.iteration, &exact, &(measurement){0}, &why);
        row.res64 = residue_low_bits(exact.value);
        engine_close(oracle);
    }
    if (right && (residue_low_bits(found.value) != row.res64 ||
                  (!row.source && mpz_cmp(found.value, exact.value) != 0))) {
        right = fail(&why, "residue %016" PRIx64 " should be %016" PRIx64,
                     residue_low_bits(found.value), row.res64);
    }
    end_row(t, test_name(row.kind), row.exponent, e, m, row.source ? row.source : "GMP",
            right ? NULL : &why);
    state_clear(&found);
    state_clear(&exact);
}

/* Opening the engine squares random data beside GMP. The steps after that show the round-off. */
static void check_length(self_test *t, uint32_t length) {
    const uint32_t exponent = prime_at_or_below(SMALLER(fft_max_exponent(length), MAX_EXPONENT));
    failure why;
    measurement m = {0};
    engine *e = open_row(t, exponent, length, &why);
    if (!e && why.blame == BLAME_JOB) {
        log_note("skipping length %s: %s", length_text(length).text, why.text);
        return;
    }
    const bool right = e && engine_measure(e, ROUNDOFF_SECONDS, ROUNDOFF_ITERATIONS, &m, &why);
    end_row(t, "random", exponent, e, m, "GMP", right ? NULL : &why);
}

static bool covers(const self_test *t, uint32_t exponent) {
    const uint32_t length = fft_length_for(exponent);
    return length >= t->least && length <= t->most;
}

/* Time grows about as p log p on a busy device. One that was far from busy does much better. */
static bool is_quick(const self_test *t, known_residue row) {
    const double ratio = (double)row.exponent / t->timed_exponent;
    const double growth = t->timed_seconds < 20e-6 ? sqrt(ratio) : pow(ratio, 1.1);
    return t->timed_seconds * growth * row.iteration < LONGEST_ROW_SECONDS;
}

static void check_sequences(self_test *t, double seconds) {
    static const known_residue LIVE[] = {{TEST_LL, 9689, 9687, 0, NULL},
                                         {TEST_PRP, 9697, 9697, 0, NULL}};
    const double start = clock_seconds();
    for (size_t i = 0; i < COUNT_OF(LIVE); i++) {
        if (covers(t, LIVE[i].exponent)) check_sequence(t, LIVE[i]);
    }
    for (size_t i = 0; i < KNOWN_RESIDUE_COUNT && clock_seconds() - start < seconds; i++) {
        const known_residue row = KNOWN_RESIDUES[i];
        if (covers(t, row.exponent) && (i == 0 || is_quick(t, row))) check_sequence(t, row);
    }
}

static bool read_range(const char *text, self_test *t, failure *why) {
    if (!*text || strcasecmp(text, "full") == 0) return true;
    label copy = label_of("%s", text);
    char *most = copy.text, *least = strsep(&most, "-");
    if (!parse_length(least, &t->least) || !parse_length(most ? most : least, &t->most))
        return fail_input(
            why, "--self-test takes full, a length or a range such as 1M-8M, not '%.40s'", text);
    const uint32_t first = fft_length_after(LARGER(t->least, 1) - 1);
    return (first && first <= t->most) ||
           fail_input(why, "no length of the table lies in %.40s; widen the range", text);
}

bool command_self_test(invocation *run, failure *why) {
    const char *what = run->chosen.self_test;
    self_test t = {.most = UINT32_MAX};
    if (run->chosen.fft_length)
        return fail_input(why, "give the self-test its lengths as --self-test=RANGE, not -f");
    if (!read_range(what, &t, why) || !invocation_engine(run, &t.request, why)) return false;
    if (t.request.kind == ENGINE_AUTOMATIC) t.request.kind = ENGINE_FFT;
    if (t.request.kind != ENGINE_GMP && !device_find(t.request.device, &(device_info){0}, why))
        return false;
    stop_allow_exit();

    t.request.recheck = t.request.strict = true;
    for (uint32_t length = fft_length_after(LARGER(t.least, 1) - 1);
         *what && length && length <= t.most; length = fft_length_after(length)) {
        if (fft_max_exponent(length) >= FFT_MIN_EXPONENT) check_length(&t, length);
        if (fft_max_exponent(length) >= MAX_EXPONENT) break;
    }
    t.request.recheck = false;
    check_sequences(&t, *what ? INFINITY : QUICK_SECONDS);
    if (t.failed)
        return fail(why,
                    "self-test FAILED in %u of %u rows; do not trust this device or its driver",
                    t.failed, t.failed + t.passed);
    log_output("Self-test passed: %u rows.", t.passed);
    return true;
}
