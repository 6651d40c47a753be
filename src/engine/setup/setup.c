#include "engine/setup/setup.h"

#include "base/deadline.h"
#include "base/host.h"
#include "base/log.h"
#include "base/task.h"
#include "engine/arithmetic/lengths.h"
#include "engine/batch.h"
#include "engine/gmp_engine.h"
#include "engine/measure.h"
#include "engine/plan/store_shape.h"
#include "engine/setup/open.h"
#include "engine/setup/resolve.h"
#include "engine/setup/timed_plans.h"
#include "engine/setup/trial_pool.h"
#include "opencl/choice.h"
#include "opencl/sensors.h"
#include "opencl/session.h"

#include <math.h>

/* The choice of an engine for a device, by timing all that it can run. */

/* A job that is shorter than this would not repay building another engine's kernels. */
static const double LEAST_JOB_SECONDS = 120;
static const double RACE_SECONDS = 0.3;

static engine_request of_kind(const engine_request *request, engine_kind kind) {
    engine_request named = *request;
    named.preferences.kind = kind;
    return named;
}

/* Opens an engine of this kind without tuning it. */
static engine *open_contender(const engine_request *request, engine_kind kind,
                              const device_info *device, failure *why) {
    engine_request untuned = of_kind(request, kind);
    untuned.problem.squarings_ahead = 0;
    return open_on_device(&untuned, device, why);
}

/* Times an iteration, and closes the engine, which may be NULL. */
static double time_contender(engine *e, failure *why) {
    measurement m;
    const bool sound = e && engine_measure(e, RACE_SECONDS, UINT32_MAX, &m, why);
    engine_close(e);
    return sound ? m.iteration_seconds : INFINITY;
}

/* The usual engine is open already, unless it failed for the reason in `why`. Returns
 * ENGINE_AUTOMATIC if none works, or if one miscomputes: that is the device's fault. */
static engine_kind race(const engine_request *request, const device_info *device, engine *usual,
                        failure *why) {
    engine_kind kinds[ENGINE_KINDS], winner = ENGINE_AUTOMATIC;
    const size_t count = arithmetic_kinds(device->has_fp64, kinds);
    double least = INFINITY;
    bool has_failed = false;
    label times = {""};
    for (size_t i = 0; i < count; i++) {
        failure cause = {.text = ""};
        if (i == 0 && !usual) cause = *why;
        const double seconds = time_contender(
            i == 0 ? usual : open_contender(request, kinds[i], device, &cause), &cause);
        if (isinf(seconds) && !has_failed) *why = cause;
        has_failed = has_failed || isinf(seconds);
        if (seconds < least) winner = kinds[i];
        least = fmin(least, seconds);
        times = label_of("%s%s %.1f us with --engine %s", times.text, i ? " and" : "",
                         seconds * 1e6, engine_kind_name(kinds[i]));
    }
    if (winner == ENGINE_AUTOMATIC) return winner;
    if (has_failed && why->blame == BLAME_DEVICE) {
        fail_device(why, "%s; test the device with cllucas -r and cllucas --memtest", why->text);
        return ENGINE_AUTOMATIC;
    }
    if (has_failed) {
        log_note("%s; using --engine %s", why->text, engine_kind_name(winner));
        return winner;
    }
    log_detail("an iteration takes%s", times.text);
    const plan_limits limits = limits_of(device, request);
    if (!timed_engine_remember(device, &limits, request->problem.modulus.exponent, winner, why))
        log_note("the engines will be timed again next time: %s", why->text);
    return winner;
}

/* Opens the engine that the request names, or else the fastest. A length given with -f means what
 * it did in clLucas, where the device allows. */
static engine *choose_and_open(const engine_request *request, const device_info *device,
                               failure *why) {
    engine_kind kinds[ENGINE_KINDS], kind = kind_named(&request->preferences);
    const size_t count = arithmetic_kinds(device->has_fp64, kinds);
    const plan_limits limits = limits_of(device, request);
    if (kind == ENGINE_AUTOMATIC)
        kind = count == 1 || request->preferences.length
                   ? kinds[0]
                   : timed_engine_find(device, &limits, request->problem.modulus.exponent);
    if (kind == ENGINE_AUTOMATIC) {
        engine *usual = open_contender(request, kinds[0], device, why);
        const uint32_t ahead = request->problem.squarings_ahead;
        if (usual && ahead > 0 && ahead * usual->squaring_seconds < LEAST_JOB_SECONDS) return usual;
        kind = race(request, device, usual, why);
    }
    const engine_request settled = of_kind(request, kind);
    return kind == ENGINE_AUTOMATIC ? NULL : open_on_device(&settled, device, why);
}

/* Times the engines whatever is remembered, since a busy device may have misled an earlier timing.
 * Returns ENGINE_AUTOMATIC after a failure. */
static engine_kind choose_afresh(const engine_request *request, const device_info *device,
                                 failure *why) {
    engine_kind kinds[ENGINE_KINDS];
    if (arithmetic_kinds(device->has_fp64, kinds) == 1) return kinds[0];
    return race(request, device, open_contender(request, kinds[0], device, why), why);
}

/* Below this, GMP ends a whole test in less time than a device takes to build its kernels. */
enum { SMALLEST_DEVICE_EXPONENT = 50000 };

/* Two spectra are worked on, and tables and carries take less than a third. GMP needs room for
 * whole products, and for its own transforms. */
enum { FIXED_SPECTRA = 3, GMP_ROOM = 4 };

static bool uses_gmp(const engine_request *request) {
    const engine_preferences *preferences = &request->preferences;
    if (preferences->kind != ENGINE_AUTOMATIC) return preferences->kind == ENGINE_GMP;
    const uint32_t least =
        request->problem.members ? DEVICE_MIN_EXPONENT : SMALLEST_DEVICE_EXPONENT;
    return request->problem.modulus.exponent < least && !preferences->length && !preferences->plan;
}

bool engine_request_check(const engine_request *request, failure *why) {
    if (!uses_gmp(request)) return request_resolve(request, &(resolved_request){0}, why);
    return (!request->preferences.length && !request->preferences.plan) ||
           fail_input(why, "--engine gmp has no length or plan to choose; drop -f and --plan");
}

bool engine_preferences_check(const engine_preferences *preferences, failure *why) {
    uint32_t words = 0;
    if (!engine_plan_length(preferences, &words, why)) return false;
    if (!words) words = preferences->length;
    const uint32_t typical =
        words ? engine_max_exponent(preferences, words) : SMALLEST_DEVICE_EXPONENT;
    return engine_request_check(
        &(engine_request){.problem.modulus.exponent = typical, .preferences = *preferences}, why);
}

bool engine_needs_fp64(const engine_preferences *preferences) {
    const engine_kind kind = kind_named(preferences);
    return arithmetic_of(kind)->kind == kind && arithmetic_of(kind)->needs_fp64;
}

static bool find_device(const engine_preferences *preferences, device_info *device, failure *why) {
    return device_find(preferences->device, engine_needs_fp64(preferences), device, why);
}

bool engine_options_find(const engine_preferences *preferences, engine_options *options,
                         failure *why) {
    const engine_kind named = kind_named(preferences);
    *options = (engine_options){{named}, named != ENGINE_AUTOMATIC, {0}};
    if (named != ENGINE_GMP && !find_device(preferences, &options->device, why)) return false;
    if (named == ENGINE_AUTOMATIC)
        options->count = arithmetic_kinds(options->device.has_fp64, options->kinds);
    return true;
}

/* A plan that the user names is tried whatever has gone before. */
static bool has_settled(const engine_request *request, const device_info *device) {
    static bool is_told;
    if (request->preferences.plan || !waits_keep_expiring(device)) return false;
    if (!is_told)
        log_note("work groups keep waiting in vain on %s, so it gets only plans that never wait; "
                 "--tune tries the faster ones again",
                 device->name.text);
    is_told = true;
    return true;
}

static engine *open_minding_waits(engine_request request, const device_info *device, failure *why) {
    if (request.ruled_out.wait_expired) waits_count_expiry(device);
    const bool is_settled = has_settled(&request, device);
    request.ruled_out.never_wait = request.ruled_out.never_wait || is_settled;
    engine *e = choose_and_open(&request, device, why);
    if (!e) return NULL;
    if (e->about.is_makeshift && e->about.never_waits) waits_count_expiry(device);
    e->about.has_settled = is_settled;
    return e;
}

static void await_end(void *builder) {
    child_receive(builder, &(char){0}, 1);
    child_end(builder);
}

/* Building the kernels that confirm a prime takes seconds, which a short test would notice. So a
 * helper puts them into the cache while the test runs. After any failure here, they are simply
 * built when they are needed. */
static void build_confirming_engine_ahead(const engine_request *request, const engine *e,
                                          const device_info *device) {
    /* A shorter test would end before the helper, and a longer one gains too little. */
    const double least_seconds = 3, most_seconds = 120;
    const double seconds = request->problem.squarings_ahead * e->squaring_seconds;
    if (!device->is_gpu || !e->about.is_newly_built || e->about.other_kind == ENGINE_AUTOMATIC ||
        request->problem.is_brief || request->problem.slots || seconds < least_seconds ||
        seconds > most_seconds)
        return;
    helper_order order = {.request = confirming_request(*request, e->about.other_kind)};
    order.request.preferences.device = NULL;
    order.request.preferences.strict = true;
    child *builder = allocate(1, sizeof *builder);
    if (helper_start(builder, device, order, &(failure){0})) {
        task_abandon(task_start(await_end, builder), free);
    } else {
        free(builder);
    }
}

engine *engine_open(const engine_request *request, failure *why) {
    if (uses_gmp(request)) return gmp_engine_open(request);
    device_info device;
    if (!engine_request_check(request, why) || !find_device(&request->preferences, &device, why))
        return NULL;
    engine *e = open_minding_waits(*request, &device, why);
    if (e) build_confirming_engine_ahead(request, e, &device);
    return e;
}

void engine_leave_device(void) { session_release_kept_context(); }

bool engine_memory_find(const engine_request *request, uint64_t limit, engine_memory *memory,
                        failure *why) {
    device_info device = {.memory = host_memory(), .max_buffer = host_memory()};
    if (!uses_gmp(request) && !find_device(&request->preferences, &device, why)) return false;
    *memory = (engine_memory){limit ? SMALLER(limit, device.memory) : device_spare_memory(&device),
                              STORE_PIECES * device.max_buffer};
    return true;
}

/* On an H100, a launch of so many bits for each unit lasts ten times as long as the gaps between
 * launches. A CPU's core has its fill much sooner. */
enum { GPU_UNIT_BITS = 600000, CPU_UNIT_BITS = 100000 };

bool engine_batch_find(const engine_request *request, uint32_t *members, failure *why) {
    device_info device = {0};
    if (!uses_gmp(request) && !find_device(&request->preferences, &device, why)) return false;
    const uint64_t bits = (uint64_t)device.cores * (device.is_gpu ? GPU_UNIT_BITS : CPU_UNIT_BITS);
    *members = (uint32_t)SMALLER(bits / request->problem.modulus.exponent + 1, MOST_MEMBERS);
    return true;
}

bool engine_sizing_find(const engine_request *request, engine_sizing *sizing, failure *why) {
    *sizing = (engine_sizing){.modulus = request->problem.modulus};
    if (uses_gmp(request)) return true;
    engine_request each = *request;
    each.problem.slots = 1; /* so that it is one that factors */
    each.problem.terms = 0;
    engine_kind kinds[ENGINE_KINDS] = {kind_named(&request->preferences)};
    const bool is_open = kinds[0] == ENGINE_AUTOMATIC && !request->preferences.length;
    const size_t count = is_open ? arithmetic_kinds(true, kinds) : 1;
    for (size_t i = 0; i < count; i++) {
        resolved_request r;
        each.preferences.kind = kinds[i];
        if (!request_resolve(&each, &r, why)) continue;
        sizing->least_lengths[r.numbers->kind] = r.words;
        sizing->is_length_given = r.is_length_given;
        sizing->is_on_device = true;
    }
    return sizing->is_on_device;
}

engine_size engine_size_for(const engine_sizing *sizing, uint32_t registers, uint32_t terms,
                            failure *why) {
    const uint32_t p = sizing->modulus.exponent;
    if (!sizing->is_on_device)
        return (engine_size){DIVIDE_UP(p, GMP_NUMB_BITS),
                             GMP_ROOM * (uint64_t)residue_size(sizing->modulus) * registers,
                             residue_size(sizing->modulus)};
    engine_size least = {0};
    for (engine_kind kind = 0; kind < ENGINE_KINDS; kind++) {
        const arithmetic *numbers = arithmetic_of(kind);
        const resolved_request r = {numbers, sizing->least_lengths[kind],
                                    .is_length_given = sizing->is_length_given};
        const uint32_t length = r.words ? resolved_length_for_sums(&r, p, terms, why) : 0;
        if (!length) continue;
        const uint32_t safer = LARGER(length, length_safer_than(numbers, length, p));
        const uint32_t words = r.is_length_given ? safer : length_for_factoring(numbers, safer, p);
        const engine_size size = {length,
                                  (uint64_t)words * (FIXED_SPECTRA * numbers->number_bytes / 2 +
                                                     (registers + 1) * numbers->digit_bytes),
                                  store_most_slot_bytes(numbers, words)};
        if (!least.length || size.slot_bytes < least.slot_bytes) least = size;
    }
    return least;
}

bool engine_tune(const engine_request *request, double seconds, tuning_observer *observer,
                 label *winner, failure *why) {
    engine_request settled = *request;
    device_info device;
    device_plan best;
    if (request->preferences.plan || request->preferences.length)
        return fail_input(why, "tuning chooses the plan and the length; drop --plan and -f");
    if (!request_resolve(request, &(resolved_request){0}, why) ||
        !find_device(&request->preferences, &device, why))
        return false;
    waits_forget(&device);
    if (settled.preferences.kind == ENGINE_AUTOMATIC)
        settled.preferences.kind = choose_afresh(request, &device, why);
    if (settled.preferences.kind == ENGINE_AUTOMATIC ||
        !tune_on_device(&settled, &device, seconds, observer, &best, why))
        return false;
    *winner = plan_text(&best);
    return true;
}

bool engine_help_parent(failure *why) {
    child parent;
    helper_order order;
    if (!process_become_child(&parent, why)) return false;
    if (!child_receive(&parent, &order, sizeof order))
        return fail_input(why, "only cllucas itself can start a helper");
    deadline_set_limit(order.hang_seconds);
    session s = {.failed = true};
    device_info device;
    const bool has_device =
        device_find(label_of("%u", order.device_number).text, false, &device, &s.why);
    if (has_device && !order.times_plans)
        engine_close(open_on_device(&order.request, &device, why));
    if (has_device && order.times_plans) session_open(&s, &device);
    if (order.times_plans) pool_serve(&parent, &order, &s);
    return true;
}

uint32_t engine_length_for(engine_kind kind, uint32_t exponent) {
    return length_for(arithmetic_of(kind), exponent);
}

uint32_t engine_length_after(engine_kind kind, uint32_t words) {
    if (words >= engine_length_for(kind, MAX_EXPONENT)) return 0;
    return LARGER(length_after(arithmetic_of(kind), words),
                  engine_length_for(kind, DEVICE_MIN_EXPONENT));
}

uint32_t engine_max_exponent(const engine_preferences *preferences, uint32_t words) {
    const arithmetic *named = arithmetic_named(preferences);
    return SMALLER(length_max_exponent(named ? named : arithmetic_of(preferences->kind), words),
                   MAX_EXPONENT);
}

const char *engine_hybrid_prefix(const engine_preferences *preferences, uint32_t words,
                                 size_t index) {
    if (arithmetic_named(preferences)) return NULL;
    for (const arithmetic *const *next = ARITHMETICS; *next; next++) {
        if (is_hybrid(*next) && (*next)->kind == preferences->kind &&
            length_after(*next, words - 1) == words && index-- == 0)
            return (*next)->plan_prefix;
    }
    return NULL;
}

bool engine_plan_length(const engine_preferences *preferences, uint32_t *words, failure *why) {
    device_plan plan = {0};
    if (preferences->plan && !plan_parse(preferences->plan, &plan, why)) return false;
    *words = plan.threads ? plan_length(&plan) : 0;
    return true;
}

kernel_allowance kernel_allowance_on(const device_info *device,
                                     const engine_preferences *preferences) {
    const plan_limits limits = limits_as_promised(
        device, limits_of(device, &(engine_request){.preferences = *preferences}));
    return (kernel_allowance){limits.max_threads, limits.local_memory, limits.ptx_generation};
}

engine_kind faster_kind_find(const device_info *device, label subject) {
    return timed_kind_find(device, subject);
}

bool faster_kind_remember(const device_info *device, label subject, engine_kind kind,
                          failure *why) {
    return timed_kind_remember(device, subject, kind, why);
}
