/* Checks a device against answers that owe nothing to it: GMP's, and other programs'. Where
 * neither reaches, its engines check each other. */
#include "base/clock.h"
#include "base/log.h"
#include "base/stop.h"
#include "cli/commands.h"
#include "cli/each_device.h"
#include "cli/known.h"
#include "cli/known_factors.h"
#include "cli/verdicts.h"
#include "engine/batch.h"
#include "engine/measure.h"
#include "engine/setup/setup.h"
#include "mersenne/exponent.h"

#include <math.h>
#include <string.h>

/* Which engines and lengths a self-test covers. */

typedef struct {
    engine_options engines;
    uint32_t least, most; /* lengths */
    bool hurries;         /* no lengths were named, so a sample of known residues will do */
    bool has_lengths, has_factoring;
    bool
        is_plus_one; /* random data and batches are modulo 2^p + 1, and so are all known residues */
} self_test_scope;

/* The largest exponent that the length holds, which has the worst round-off. */
static uint32_t hardest_exponent(const engine_preferences *preferences, uint32_t words) {
    return prime_at_or_below(engine_max_exponent(preferences, words));
}

/* The next length to test after `words`, which is 0 at first; or 0 at the end. */
static uint32_t scope_length_after(const self_test_scope *scope, engine_kind kind, uint32_t words) {
    do {
        words = engine_length_after(kind, words);
    } while (words && words < scope->least);
    return words <= scope->most ? words : 0;
}

static bool scope_covers(const self_test_scope *scope, engine_kind kind, modulus m) {
    const uint32_t length = engine_length_for(kind, m.exponent);
    return (m.is_plus_one || !scope->is_plus_one) && length >= scope->least &&
           length <= scope->most;
}

static bool read_range(const char *text, self_test_scope *scope, failure *why) {
    const bool is_whole = !*text || strcasecmp(text, "full") == 0;
    scope->has_lengths = strcasecmp(text, "factoring") != 0;
    scope->has_factoring = is_whole || !scope->has_lengths;
    if (scope->has_factoring) return true;
    label copy = label_of("%s", text);
    char *most = copy.text, *least = strsep(&most, "-");
    return (parse_length(least, &scope->least) &&
            parse_length(most ? most : least, &scope->most)) ||
           fail_input(
               why,
               "--self-test takes full, factoring, a length or a range such as 1M-8M, not '%.40s'",
               text);
}

static bool follow_plan(const engine_preferences *preferences, self_test_scope *scope,
                        failure *why) {
    uint32_t length = 0;
    if (!engine_plan_length(preferences, &length, why)) return false;
    if (!length) return true;
    if (length < scope->least || length > scope->most)
        return fail_input(why, "the plan's length, %s, is not in the self-test's range; drop one",
                          length_text(length).text);
    scope->least = scope->most = length;
    scope->hurries = scope->has_factoring = false;
    return true;
}

/* Options that no row could work with are the user's mistake, and no fault of the device. */
static bool check_first_row(engine_request request, const self_test_scope *scope, failure *why) {
    for (size_t i = 0; i < scope->engines.count; i++) {
        const uint32_t first = scope_length_after(scope, scope->engines.kinds[i], 0);
        if (!first) continue;
        request.preferences.kind = scope->engines.kinds[i];
        request.problem.modulus.exponent = hardest_exponent(&request.preferences, first);
        return engine_request_check(&request, why);
    }
    const engine_kind kind = scope->engines.kinds[0];
    return fail_input(why, "no length of the table lies from %s to %s; they run from %s to %s",
                      length_text(scope->least).text, length_text(scope->most).text,
                      length_text(engine_length_after(kind, 0)).text,
                      length_text(engine_length_for(kind, MAX_EXPONENT)).text);
}

/* `range` is empty, full, factoring, a length or two. A plan in the preferences narrows the scope
 * to its own engine and length. Fails if that leaves nothing. */
static bool scope_choose(const char *range, const engine_preferences *preferences,
                         self_test_scope *scope, failure *why) {
    *scope = (self_test_scope){.most = UINT32_MAX, .hurries = !*range};
    return read_range(range, scope, why) && follow_plan(preferences, scope, why) &&
           engine_options_find(preferences, &scope->engines, why) &&
           check_first_row((engine_request){.preferences = *preferences}, scope, why);
}

enum { ROUNDOFF_ITERATIONS = 10000, EXACT_ITERATIONS = 1000, COMPARED_ITERATIONS = 1000 };
static const double QUICK_SECONDS = 35, LONGEST_ROW_SECONDS = 15;
static const double FACTORING_SECONDS = 0.2;
static const double GPU_ROUNDOFF_SECONDS = 300, CPU_ROUNDOFF_SECONDS = 3;

typedef struct {
    engine_request request;
    self_test_scope scope;
    unsigned passed, failed, skipped;
    uint32_t timed_exponent; /* the largest so far, from which other speeds are estimated */
    double timed_seconds;
} self_test;

static engine *open_row(self_test *t, engine_kind kind, const sequence *steps, modulus number,
                        uint32_t length, failure *why) {
    engine_request request = t->request;
    request.preferences.kind = kind;
    request.problem.modulus = number;
    request.problem.skips_check = steps->skips_exact_check;
    request.preferences.length = request.preferences.kind == ENGINE_GMP ? 0 : length;
    return engine_open(&request, why);
}

/* What a row shows before its result. Trial factoring has bits, in place of a length and figures.
 */
typedef struct {
    const char *test, *engine, *device; /* the last is NULL if nothing has opened */
    modulus number;
    uint32_t length, bits;
    measurement measured;
    const char *reference;
} row_facts;

static label figures_of(row_facts row) {
    const measurement m = row.measured;
    if (strcmp(row.test, "TF") == 0)
        return label_of("%3u bits %10s %10s %12s", row.bits, "-", "-", "-");
    return label_of("%8s %10u %10.4f %12.2f", row.length ? length_text(row.length).text : "-",
                    m.iterations, m.roundoff, m.iteration_seconds * 1e6);
}

static void record(row_facts row, const char *result, const failure *why) {
    json_t *object = row_of_check(row.test, row.engine, row.number, result, why);
    json_put_text(object, "against", row.reference);
    if (row.bits) json_put(object, "bits", json_integer(row.bits));
    if (row.length) row_put_measurement(object, row.length, row.measured);
    record_row(object);
}

/* `why` is NULL for a row that passed. One that the device has no room for says nothing against
 * it, and is skipped. */
static void show_row(self_test *t, row_facts row, const failure *why) {
    const bool is_skipped = why && !row.device && is_refusal(why->blame);
    record(row, is_skipped ? "skipped" : why ? "fail" : "pass", why);
    if (is_skipped) {
        log_note("skipping a row: %s", why->text);
        t->skipped++;
        return;
    }
    if (t->passed + t->failed == 0) {
        if (row.device) log_output("Self-test of %s", row.device);
        log_output("%-6s %-6s %10s %8s %10s %10s %12s  %-9s %s", "test", "engine", "exponent",
                   "length", "iterations", "round-off", "us/iter", "against", "result");
    }
    log_output("%-6s %-6s %10s %s  %-9s %s%s", row.test, row.engine,
               (is_fermat(row.number) ? modulus_name(row.number) : modulus_key(row.number)).text,
               figures_of(row).text, row.reference, why ? "FAILED: " : "ok", why ? why->text : "");
    ++*(why ? &t->failed : &t->passed);
}

/* Closes the engine, which is NULL if it did not open. */
static void end_row(self_test *t, const char *test, modulus number, engine *e, measurement m,
                    const char *reference, const failure *why) {
    show_row(t,
             (row_facts){test, e ? engine_kind_name(e->about.kind) : "-",
                         e ? e->about.device.text : NULL, number, e ? e->about.length : 0, 0, m,
                         reference},
             why);
    if (!why && !e->batch && number.exponent > t->timed_exponent) {
        t->timed_exponent = number.exponent;
        t->timed_seconds = m.iteration_seconds;
    }
    if (e) e->has_served_well = !why;
    engine_close(e);
}

/* For a row with no source, the same steps are run on the `reference` engine. */
static void check_sequence(self_test *t, engine_kind kind, known_residue row,
                           engine_kind reference) {
    failure why;
    measurement m = {0};
    AUTO_STATE(found);
    AUTO_STATE(exact);
    bool right = true;
    if (!row.source) {
        auto_engine *other = open_row(t, reference, row.sequence, row.modulus, 0, &why);
        right = other && run_first_iterations(other, row, &exact, &(measurement){0}, &why);
        row.res64 = residue_low_bits(exact.residues[VALUE]);
    }
    engine *e = right ? open_row(t, kind, row.sequence, row.modulus, 0, &why) : NULL;
    right = e && run_first_iterations(e, row, &found, &m, &why) && check_known(row, &found, &why) &&
            (row.source || mpz_cmp(found.residues[VALUE], exact.residues[VALUE]) == 0 ||
             fail(&why, "the residue differs above its lowest 64 bits"));
    end_row(t, row.sequence->name, row.modulus, e, m,
            row.source ? row.source : engine_kind_name(reference), right ? NULL : &why);
}

/* Opening the engine squares random data beside GMP. The steps after that show the round-off.
 * Returns the form of plan for this length's hybrids: one that waits only if this row's did. */
static const char *check_length(self_test *t, const char *name, uint32_t length) {
    const engine_kind kind = t->request.preferences.kind;
    const modulus number = {hardest_exponent(&t->request.preferences, length),
                            t->scope.is_plus_one};
    const uint32_t iterations = kind == ENGINE_NTT ? EXACT_ITERATIONS : ROUNDOFF_ITERATIONS;
    const double seconds =
        t->scope.engines.device.is_gpu ? GPU_ROUNDOFF_SECONDS : CPU_ROUNDOFF_SECONDS;
    failure why;
    measurement m = {0};
    engine *e = open_row(t, kind, &LL_SEQUENCE, number, length, &why);
    const bool right = e && engine_measure(e, seconds, iterations, &m, &why);
    const char *form = e && !e->about.never_waits ? "fused" : "portable";
    end_row(t, name, number, e, m, "gmp", right ? NULL : &why);
    return form;
}

static void check_length_and_its_hybrids(self_test *t, uint32_t length) {
    const engine_preferences usual = t->request.preferences;
    const char *form = check_length(t, "random", length), *prefix = NULL;
    for (size_t i = 0; (prefix = engine_hybrid_prefix(&usual, length, i)); i++) {
        const label plan = label_of("%s%s", prefix, form);
        t->request.preferences.plan = plan.text;
        check_length(t, "hybrid", length);
        t->request.preferences.plan = usual.plan;
    }
}

static void check_lengths(self_test *t) {
    t->request.preferences.recheck = true;
    for (size_t i = 0; i < t->scope.engines.count; i++) {
        const engine_kind kind = t->request.preferences.kind = t->scope.engines.kinds[i];
        for (uint32_t length = 0; (length = scope_length_after(&t->scope, kind, length));)
            check_length_and_its_hybrids(t, length);
    }
    t->request.preferences.recheck = false;
}

/* Time grows about as p log p on a busy device. One that was far from busy does much better. */
static bool is_quick(const self_test *t, known_residue row) {
    const double ratio = (double)row.modulus.exponent / t->timed_exponent;
    const double growth = t->timed_seconds < 20e-6 ? sqrt(ratio) : pow(ratio, 1.1);
    return t->timed_seconds * growth * row.iteration < LONGEST_ROW_SECONDS;
}

/* In a hurry, the known residues are for the first engine alone. */
static void check_sequences(self_test *t) {
    static const known_residue LIVE[] = {{&LL_SEQUENCE, {9689, false}, 9687, 0, NULL},
                                         {&PRP_SEQUENCE, {9697, false}, 9697, 0, NULL},
                                         {&PRP_SEQUENCE, {9719, true}, 9719, 0, NULL}};
    const self_test_scope *scope = &t->scope;
    const double deadline = clock_seconds() + (scope->hurries ? QUICK_SECONDS : INFINITY);
    for (const engine_kind *kind = scope->engines.kinds;
         kind < scope->engines.kinds + scope->engines.count; kind++) {
        for (size_t i = 0; i < COUNT_OF(LIVE); i++) {
            if (scope_covers(scope, *kind, LIVE[i].modulus) &&
                (!LIVE[i].modulus.is_plus_one || !scope->hurries || kind == scope->engines.kinds))
                check_sequence(t, *kind, LIVE[i], ENGINE_GMP);
        }
        for (size_t i = 0; i < KNOWN_RESIDUE_COUNT && clock_seconds() < deadline; i++) {
            const known_residue row = KNOWN_RESIDUES[i];
            if (scope_covers(scope, *kind, row.modulus) && (i == 0 || is_quick(t, row)) &&
                (!scope->hurries || kind == scope->engines.kinds))
                check_sequence(t, *kind, row, ENGINE_AUTOMATIC);
        }
    }
}

/* Whole values are compared, and the largest size that is quick is enough for a user in a hurry. */
static void compare_with_usual_engine(self_test *t, engine_kind kind) {
    static const uint32_t SIZES[] = {900000000, 150000000, 90000000, 9000000, 900000};
    const self_test_scope *scope = &t->scope;
    for (size_t i = scope->hurries; i < COUNT_OF(SIZES); i++) {
        const modulus number = {prime_at_or_below(SIZES[i]), scope->is_plus_one};
        const known_residue row = {number.is_plus_one ? &PRP_SEQUENCE : &LL_SEQUENCE, number,
                                   COMPARED_ITERATIONS, 0, NULL};
        if (!scope_covers(scope, kind, row.modulus) || !is_quick(t, row)) continue;
        check_sequence(t, kind, row, scope->engines.kinds[0]);
        if (scope->hurries) return;
    }
}

static void check_transforms(self_test *t) {
    if (!t->scope.hurries) check_lengths(t);
    check_sequences(t);
    for (size_t i = 1; i < t->scope.engines.count; i++)
        compare_with_usual_engine(t, t->scope.engines.kinds[i]);
}

/* A CPU takes so long to build the wider programs that a user in a hurry gets only the first. */
static void check_trial_factoring(self_test *t, engine_kind kind) {
    const bool is_brief = t->scope.hurries && !t->scope.engines.device.is_gpu;
    engine_preferences preferences = t->request.preferences;
    preferences.kind = kind;
    for (size_t i = 0; i < (is_brief ? 1 : KNOWN_FACTOR_COUNT); i++) {
        failure why;
        trial_outcome found;
        const bool right =
            check_known_factor(KNOWN_FACTORS[i], &preferences, FACTORING_SECONDS, &found, &why);
        show_row(t,
                 (row_facts){"TF", engine_kind_name(kind),
                             found.device.text[0] ? found.device.text : NULL,
                             mersenne_number(KNOWN_FACTORS[i].exponent), .bits = found.bits,
                             .reference = "gmp"},
                 right ? NULL : &why);
    }
}

/* Opening a batch compares every kind of formula with GMP. */
static void check_batch(self_test *t, engine_kind kind, uint32_t exponent) {
    const modulus number = {exponent, t->scope.is_plus_one};
    failure why;
    measurement m = {0};
    engine_request request = t->request;
    request.preferences.kind = kind;
    request.preferences.recheck = true;
    request.problem =
        (engine_problem){number, .slots = LEAST_SLOTS, .members = 1, .terms = FORMULA_TERMS};
    engine *e = engine_batch_find(&request, &request.problem.members, &why)
                    ? engine_open(&request, &why)
                    : NULL;
    const bool right = e && engine_measure(e, FACTORING_SECONDS, UINT32_MAX, &m, &why);
    end_row(t, "batch", number, e, m, "gmp", right ? NULL : &why);
}

static void check_factoring(self_test *t) {
    static const uint32_t BATCH_EXPONENTS[] = {4423, 110503, 1398269, 20996011};
    const self_test_scope *scope = &t->scope;
    for (const engine_kind *kind = scope->engines.kinds;
         kind < scope->engines.kinds + scope->engines.count; kind++) {
        if (!scope->is_plus_one) check_trial_factoring(t, *kind);
        for (size_t i = 0; !scope->hurries && i < COUNT_OF(BATCH_EXPONENTS); i++)
            check_batch(t, *kind, BATCH_EXPONENTS[i]);
    }
}

static bool give_verdict(const self_test *t, failure *why) {
    if (t->failed)
        return fail(why,
                    "self-test FAILED in %u of %u rows; do not trust this device or its driver",
                    t->failed, t->failed + t->passed);
    if (!t->passed)
        return fail(why,
                    "the self-test skipped every row, so nothing is known; try shorter lengths");
    log_output("Self-test passed: %u row%s%s.", t->passed, t->passed == 1 ? "" : "s",
               t->skipped ? label_of(", and %u skipped", t->skipped).text : "");
    return true;
}

static bool test_device(const invocation *run, engine_request request, void *unused, failure *why) {
    (void)unused;
    self_test t = {.request = request};
    if (!scope_choose(run->chosen.self_test, &t.request.preferences, &t.scope, why)) return false;

    t.scope.is_plus_one = run->chosen.plus_one;
    t.request.preferences.strict = true;
    if (t.scope.has_lengths) check_transforms(&t);
    if (t.scope.has_factoring) check_factoring(&t);
    return give_verdict(&t, why);
}

bool command_self_test(invocation *run, failure *why) {
    if (run->chosen.fft_length)
        return fail_input(why, "give the self-test its lengths as --self-test=RANGE, not -f");
    stop_allow_failure("the self-test");
    return check_each_device(run, true, test_device, NULL, why);
}
