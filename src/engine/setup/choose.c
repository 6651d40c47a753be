#include "engine/setup/choose.h"

#include "base/log.h"
#include "engine/measure.h"
#include "engine/setup/open.h"
#include "engine/setup/resolve.h"
#include "engine/setup/timed_plans.h"

#include <math.h>

/* A job that is shorter than this would not repay building another engine's kernels. */
static const double LEAST_JOB_SECONDS = 120;
static const double RACE_SECONDS = 0.3;

static engine_request of_kind(const engine_request *request, engine_kind kind) {
    engine_request named = *request;
    named.preferences.kind = kind;
    return named;
}

/* With no thought of tuning. */
static engine *open_contender(const engine_request *request, engine_kind kind,
                              const device_info *device, failure *why) {
    engine_request untuned = of_kind(request, kind);
    untuned.problem.squarings_ahead = 0;
    return open_on_device(&untuned, device, why);
}

/* Closes the engine, which may be NULL. */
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

/* A length given with -f means what it did in clLucas, where the device allows. */
engine *choose_and_open(const engine_request *request, const device_info *device, failure *why) {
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

engine_kind choose_afresh(const engine_request *request, const device_info *device, failure *why) {
    engine_kind kinds[ENGINE_KINDS];
    if (arithmetic_kinds(device->has_fp64, kinds) == 1) return kinds[0];
    return race(request, device, open_contender(request, kinds[0], device, why), why);
}
