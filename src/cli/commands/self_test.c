/* Checks a device against answers that owe nothing to it: GMP's, and other programs'. Where
 * neither reaches, its two engines check each other. */
#include "cli/commands.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/stop.h"
#include "engine/device/lengths.h"
#include "engine/measure.h"
#include "engine/residue.h"
#include "mersenne/exponent.h"
#include "mersenne/known.h"
#include "mersenne/sequence.h"
#include "opencl/device.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { ROUNDOFF_ITERATIONS = 10000, EXACT_ITERATIONS = 1000, COMPARED_ITERATIONS = 1000 };
static const double QUICK_SECONDS = 35, LONGEST_ROW_SECONDS = 15;
static const double GPU_ROUNDOFF_SECONDS = 300, CPU_ROUNDOFF_SECONDS = 3;

typedef struct {
    engine_request request;
    engine_kind kinds[2]; /* that the user and the device allow */
    size_t kind_count;
    double roundoff_seconds; /* at most, for each length */
    uint32_t least, most;    /* lengths */
    unsigned passed, failed;
    uint32_t timed_exponent; /* the largest so far, from which other speeds are estimated */
    double timed_seconds;
} self_test;

static engine *open_row(self_test *t, engine_kind kind, uint32_t exponent, uint32_t length,
                        failure *why) {
    engine_request request = t->request;
    request.kind = kind;
    request.exponent = exponent;
    request.length = request.kind == ENGINE_GMP ? 0 : length;
    return engine_open(&request, why);
}

/* `e` is NULL, or `why` is not, for a row that failed. Closes the engine. */
static void end_row(self_test *t, const char *test, uint32_t exponent, engine *e, measurement m,
                    const char *reference, const failure *why) {
    if (t->passed + t->failed == 0) {
        if (e) log_output("Self-test of %s", e->device.text);
        log_output("%-6s %-6s %10s %8s %10s %10s %12s  %-9s %s", "test", "engine", "exponent",
                   "length", "iterations", "round-off", "us/iter", "against", "result");
    }
    log_output("%-6s %-6s %10" PRIu32 " %8s %10" PRIu32 " %10.4f %12.2f  %-9s %s%s", test,
               e ? engine_kind_name(e->kind) : "-", exponent, e ? length_text(e->length).text : "-",
               m.iterations, m.roundoff, m.iteration_seconds * 1e6, reference,
               why ? "FAILED: " : "ok", why ? why->text : "");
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

/* For a row with no source, the same steps are run on the `reference` engine. */
static void check_sequence(self_test *t, engine_kind kind, known_residue row,
                           engine_kind reference) {
    failure why;
    measurement m = {0};
    test_state found, exact;
    state_init(&found);
    state_init(&exact);
    bool right = true;
    if (!row.source) {
        engine *other = open_row(t, reference, row.exponent, 0, &why);
        right =
            other && run_sequence(other, row.kind, row.iteration, &exact, &(measurement){0}, &why);
        row.res64 = residue_low_bits(exact.value);
        engine_close(other);
    }
    engine *e = right ? open_row(t, kind, row.exponent, 0, &why) : NULL;
    right = e && run_sequence(e, row.kind, row.iteration, &found, &m, &why);
    if (right && (residue_low_bits(found.value) != row.res64 ||
                  (!row.source && mpz_cmp(found.value, exact.value) != 0))) {
        right = fail(&why, "residue %016" PRIx64 " should be %016" PRIx64,
                     residue_low_bits(found.value), row.res64);
    }
    end_row(t, test_name(row.kind), row.exponent, e, m,
            row.source ? row.source : engine_kind_name(reference), right ? NULL : &why);
    state_clear(&found);
    state_clear(&exact);
}

/* Opening the engine squares random data beside GMP. The steps after that show the round-off. */
static void check_length(self_test *t, engine_kind kind, uint32_t length) {
    const arithmetic *numbers = arithmetic_of(kind);
    const uint32_t exponent =
        prime_at_or_below(SMALLER(length_max_exponent(numbers, length), MAX_EXPONENT));
    const uint32_t iterations = numbers->is_exact ? EXACT_ITERATIONS : ROUNDOFF_ITERATIONS;
    failure why;
    measurement m = {0};
    engine *e = open_row(t, kind, exponent, length, &why);
    if (!e && why.blame == BLAME_JOB) {
        log_note("skipping length %s: %s", length_text(length).text, why.text);
        return;
    }
    const bool right = e && engine_measure(e, t->roundoff_seconds, iterations, &m, &why);
    end_row(t, "random", exponent, e, m, "gmp", right ? NULL : &why);
}

static uint32_t first_length(const self_test *t, engine_kind kind) {
    return length_after(arithmetic_of(kind), LARGER(t->least, 1) - 1);
}

static void check_lengths(self_test *t, engine_kind kind) {
    const arithmetic *numbers = arithmetic_of(kind);
    t->request.recheck = true;
    for (uint32_t length = first_length(t, kind); length && length <= t->most;
         length = length_after(numbers, length)) {
        if (length_max_exponent(numbers, length) >= DEVICE_MIN_EXPONENT)
            check_length(t, kind, length);
        if (length_max_exponent(numbers, length) >= MAX_EXPONENT) break;
    }
    t->request.recheck = false;
}

static bool covers(const self_test *t, engine_kind kind, uint32_t exponent) {
    const uint32_t length = length_for(arithmetic_of(kind), exponent);
    return length >= t->least && length <= t->most;
}

/* Time grows about as p log p on a busy device. One that was far from busy does much better. */
static bool is_quick(const self_test *t, known_residue row) {
    const double ratio = (double)row.exponent / t->timed_exponent;
    const double growth = t->timed_seconds < 20e-6 ? sqrt(ratio) : pow(ratio, 1.1);
    return t->timed_seconds * growth * row.iteration < LONGEST_ROW_SECONDS;
}

/* In a hurry, the known residues are for the first engine alone. */
static void check_sequences(self_test *t, bool hurry) {
    static const known_residue LIVE[] = {{TEST_LL, 9689, 9687, 0, NULL},
                                         {TEST_PRP, 9697, 9697, 0, NULL}};
    const double deadline = clock_seconds() + (hurry ? QUICK_SECONDS : INFINITY);
    for (const engine_kind *kind = t->kinds; kind < t->kinds + t->kind_count; kind++) {
        for (size_t i = 0; i < COUNT_OF(LIVE); i++) {
            if (covers(t, *kind, LIVE[i].exponent)) check_sequence(t, *kind, LIVE[i], ENGINE_GMP);
        }
        for (size_t i = 0; i < KNOWN_RESIDUE_COUNT && clock_seconds() < deadline; i++) {
            const known_residue row = KNOWN_RESIDUES[i];
            if (covers(t, *kind, row.exponent) && (i == 0 || is_quick(t, row)) &&
                (!hurry || kind == t->kinds))
                check_sequence(t, *kind, row, ENGINE_AUTOMATIC);
        }
    }
}

/* Whole values are compared, and the largest size that is quick is enough for a user in a hurry. */
static void compare_engines(self_test *t, bool hurry) {
    static const uint32_t SIZES[] = {900000000, 150000000, 90000000, 9000000, 900000};
    for (size_t i = hurry; t->kind_count == 2 && i < COUNT_OF(SIZES); i++) {
        const known_residue row = {TEST_LL, prime_at_or_below(SIZES[i]), COMPARED_ITERATIONS, 0,
                                   NULL};
        if (!covers(t, ENGINE_NTT, row.exponent) || !is_quick(t, row)) continue;
        check_sequence(t, ENGINE_NTT, row, ENGINE_FFT);
        if (hurry) return;
    }
}

static bool read_range(const char *text, self_test *t, failure *why) {
    if (!*text || strcasecmp(text, "full") == 0) return true;
    label copy = label_of("%s", text);
    char *most = copy.text, *least = strsep(&most, "-");
    if (!parse_length(least, &t->least) || !parse_length(most ? most : least, &t->most))
        return fail_input(
            why, "--self-test takes full, a length or a range such as 1M-8M, not '%.40s'", text);
    const uint32_t first = first_length(t, t->kinds[0]);
    return (first && first <= t->most) ||
           fail_input(why, "no length of the table lies in %.40s; widen the range", text);
}

static bool suit_device(self_test *t, failure *why) {
    device_info device = {0};
    const engine_kind asked = t->request.kind;
    if (asked != ENGINE_GMP && !device_find(t->request.device, asked == ENGINE_FFT, &device, why))
        return false;
    t->kinds[0] = asked != ENGINE_AUTOMATIC ? asked : device.has_fp64 ? ENGINE_FFT : ENGINE_NTT;
    t->roundoff_seconds = device.is_gpu ? GPU_ROUNDOFF_SECONDS : CPU_ROUNDOFF_SECONDS;
    t->kinds[1] = ENGINE_NTT;
    t->kind_count = asked == ENGINE_AUTOMATIC && device.has_fp64 ? 2 : 1;
    return true;
}

bool command_self_test(invocation *run, failure *why) {
    const char *what = run->chosen.self_test;
    self_test t = {.most = UINT32_MAX};
    if (run->chosen.fft_length)
        return fail_input(why, "give the self-test its lengths as --self-test=RANGE, not -f");
    if (!invocation_engine(run, &t.request, why) || !suit_device(&t, why) ||
        !read_range(what, &t, why))
        return false;
    stop_allow_exit();

    const bool hurry = !*what;
    t.request.strict = true;
    for (size_t i = 0; !hurry && i < t.kind_count; i++) check_lengths(&t, t.kinds[i]);
    check_sequences(&t, hurry);
    compare_engines(&t, hurry);
    if (t.failed)
        return fail(why,
                    "self-test FAILED in %u of %u rows; do not trust this device or its driver",
                    t.failed, t.failed + t.passed);
    log_output("Self-test passed: %u rows.", t.passed);
    return true;
}
