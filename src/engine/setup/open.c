#include "engine/setup/open.h"

#include "base/log.h"
#include "engine/arithmetic/lengths.h"
#include "engine/device/batch_engine.h"
#include "engine/device/start.h"
#include "engine/device/transform.h"
#include "engine/plan/h100.h"
#include "engine/plan/planner.h"
#include "engine/plan/store_shape.h"
#include "engine/setup/resolve.h"
#include "engine/setup/timed_plans.h"
#include "engine/setup/tuner.h"

#include <inttypes.h>
#include <math.h>

enum { MIB = 1 << 20, ALWAYS_CACHED_BYTES = 2 * MIB };

/* An engine needs room for two spectra, and for as much as three more in registers, carries and
 * tables. */
enum { LEAST_SPECTRA = 5 };

static const double TUNING_SHARE = 0.01, LEAST_TUNING_SECONDS = 30, MOST_TUNING_SECONDS = 180;

/* Whether the device has the memory. Without a plan, this is a first estimate. */
static bool has_memory(const engine_request *request, const resolved_request *asked,
                       const device_plan *plan, const device_info *device, failure *why) {
    const uint64_t spectrum = (uint64_t)asked->words / 2 * asked->numbers->number_bytes;
    const engine_problem *problem = &request->problem;
    const uint32_t members = LARGER(problem->members, 1);
    const uint64_t piece = plan ? store_piece_bytes(plan, problem->slots) * members : 0;
    const uint64_t largest = LARGER(spectrum, piece);
    const uint64_t needed = !plan ? LEAST_SPECTRA * spectrum
                            : problem->members
                                ? batch_bytes(plan, members, problem->slots)
                                : transform_bytes(plan, problem->registers) + STORE_PIECES * piece;
    if (needed <= device->memory && largest <= device->max_buffer) return true;
    return fail_job(why,
                    "exponent %u needs %" PRIu64 " MiB of device memory, %" PRIu64
                    " of it in one piece, but %s has %" PRIu64 " MiB and allows %" PRIu64
                    "; choose a larger device with -d, or a smaller exponent",
                    request->problem.modulus.exponent, needed / MIB, largest / MIB,
                    device->name.text, device->memory / MIB, device->max_buffer / MIB);
}

typedef struct {
    const engine_request *request;
    device_info device;
    plan_limits limits;
    resolved_request asked;
    bool has_failed, is_final, has_miscomputed, has_waited_in_vain;
    bool has_narrowed; /* the limits, to the local memory that is promised */
    failure *why;
} opening;

/* If the measurement fails, the usual figures stay; a broken device will soon show itself. */
static void learn_memory_speed(opening *o, bool afresh) {
    const uint64_t size = (uint64_t)o->asked.words / 2 * o->asked.numbers->number_bytes *
                          LARGER(o->request->problem.members, 1);
    failure why;
    if (!o->device.is_gpu || size <= ALWAYS_CACHED_BYTES) return;
    if (h100_memory_find(&o->device, &o->limits.memory) ||
        (!afresh && timed_memory_find(&o->device, &o->limits.memory)))
        return;
    if (!bandwidth_measure(&o->device, &o->limits.memory, &why) ||
        !timed_memory_remember(&o->device, o->limits.memory, &why))
        log_note("the memory will be timed again next time: %s", why.text);
}

static bool prepare(opening *o, const engine_request *request, const device_info *device,
                    failure *why) {
    *o = (opening){request, *device, limits_of(device, request), .why = why};
    return request_resolve(request, &o->asked, why) &&
           has_memory(request, &o->asked, NULL, device, why);
}

static engine *try_plan(opening *o, const plan_limits *limits, const device_plan *plan) {
    if (o->is_final) return NULL;
    const failure passed_over = o->has_failed ? *o->why : (failure){.text = ""};
    if (o->has_failed) log_note("%s; trying a safer one", o->why->text);
    o->has_failed = true;
    if (!has_memory(o->request, &o->asked, plan, &o->device, o->why)) {
        o->is_final = true;
        return NULL;
    }
    engine_report report = {.cause = ENGINE_FINE};
    engine *e = device_engine_start(o->request, &o->device, limits, plan, &report, o->why);
    if (e) {
        e->about.is_makeshift = o->has_waited_in_vain;
        e->about.passed_over = passed_over;
        return e;
    }
    o->has_waited_in_vain |= report.cause == ENGINE_WAIT_EXPIRED;
    o->has_miscomputed |= o->why->blame == BLAME_DEVICE;
    o->is_final = o->has_miscomputed && o->request->preferences.strict;
    fail(o->why, "the plan %s does not work on %s: %s", plan_text(plan).text, o->device.name.text,
         o->why->text);
    if (o->has_miscomputed) o->why->blame = BLAME_DEVICE;
    return NULL;
}

static engine *try_form(opening *o, const plan_limits *limits, plan_form form) {
    /* In plain OpenCL, no fence reaches a GPU's other groups. */
    if (form == PLAN_PIPELINED && limits->is_gpu && !limits->ptx_generation) form = PLAN_FUSED;
    device_plan plan = o->asked.given;
    plan.form = form;
    const bool fits = plan.threads
                          ? plan_fits(&plan, limits)
                          : planner_choose(o->asked.numbers, form, o->asked.words, limits, &plan);
    if (fits) return try_plan(o, limits, &plan);
    if (!o->has_failed) {
        fail_input(o->why,
                   "no such plan of length %s fits in %u threads and %u KiB of local memory; drop "
                   "--plan, -threads or --local-memory",
                   length_text(o->asked.words).text, limits->max_threads,
                   limits->local_memory >> 10);
    }
    return NULL;
}

static engine *try_fastest_forms(opening *o) {
    if (o->asked.is_form_given) return try_form(o, &o->limits, o->asked.given.form);
    if (!o->device.is_gpu) return NULL;
    device_plan plan;
    if (!planner_default(o->asked.numbers, o->asked.words, o->request, &o->limits, &plan))
        return NULL;
    engine *e = try_plan(o, &o->limits, &plan);
    return e || plan.form == PLAN_FUSED ? e : try_form(o, &o->limits, PLAN_FUSED);
}

/* Tries the forms from the fastest to the safest. A driver need not accept more local memory than
 * it promises. */
static engine *try_forms(opening *o) {
    engine *e = try_fastest_forms(o);
    const plan_limits promised = limits_as_promised(&o->device, o->limits);
    if (!e && promised.local_memory < o->limits.local_memory && !o->asked.given.threads &&
        !o->has_waited_in_vain && !o->has_miscomputed) {
        o->limits = promised;
        o->has_narrowed = true;
        e = try_fastest_forms(o);
    }
    if (!e && !o->asked.is_form_given) e = try_form(o, &o->limits, PLAN_PORTABLE);
    const bool is_plain =
        !o->limits.caps_registers && !o->limits.amd_assembly && !o->limits.intel_fences;
    if (e || o->request->preferences.plan || is_plain) return e;
    const plan_limits plain = limits_as_plain(promised);
    return try_form(o, &plain, PLAN_PORTABLE);
}

static bool find_timed_plan(const opening *o, device_plan *plan) {
    if (o->asked.is_form_given || o->limits.is_batched ||
        !timed_plan_find(o->asked.numbers, o->request, &o->device, &o->limits, o->asked.words,
                         plan))
        return false;
    return has_fixed_length(o->request)
               ? plan_length(plan) == o->asked.words
               : length_min_exponent(plan_length(plan)) <= o->request->problem.modulus.exponent;
}

/* Before a long job on a GPU, a little of its time goes to finding a better plan. */
static engine *tune_if_worthwhile(opening *o, engine *e) {
    const engine_request *request = o->request;
    const double seconds = fmin(
        TUNING_SHARE * request->problem.squarings_ahead * e->squaring_seconds, MOST_TUNING_SECONDS);
    if (seconds < LEAST_TUNING_SECONDS || !o->device.is_gpu || o->asked.is_form_given ||
        has_fixed_length(request) || request->preferences.restraint.polite ||
        request->preferences.restraint.duty_percent ||
        h100_was_timed(o->asked.numbers, o->asked.words, &o->limits))
        return e;
    engine_close(e);
    device_plan best;
    if (!o->has_narrowed || !find_timed_plan(o, &best)) {
        log_note("timing some plans of length %s for about %s; the winner will be remembered",
                 length_text(o->asked.words).text, duration_text(seconds).text);
        best.threads = 0;
        if (!tuner_run(request, &o->device, &o->limits, o->asked.words, seconds, NULL, &best,
                       o->why))
            log_note("tuning: %s", o->why->text);
    }
    o->has_failed = false;
    e = best.threads ? try_plan(o, &o->limits, &best) : NULL;
    return e ? e : try_forms(o);
}

engine *open_on_device(const engine_request *request, const device_info *device, failure *why) {
    opening o;
    device_plan timed;
    if (!prepare(&o, request, device, why)) return NULL;
    learn_memory_speed(&o, false);
    engine *e = find_timed_plan(&o, &timed) ? try_plan(&o, &o.limits, &timed) : NULL;
    if (e) return e;
    e = try_forms(&o);
    return e ? tune_if_worthwhile(&o, e) : NULL;
}

bool tune_on_device(const engine_request *request, const device_info *device, double seconds,
                    tuning_observer *observer, device_plan *winner, failure *why) {
    opening o;
    if (!prepare(&o, request, device, why)) return false;
    learn_memory_speed(&o, true);
    if (!find_timed_plan(&o, winner)) winner->threads = 0;
    return tuner_run(request, &o.device, &o.limits, o.asked.words, seconds, observer, winner, why);
}
