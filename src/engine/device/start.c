#include "engine/device/start.h"

#include "base/clock.h"
#include "base/log.h"
#include "engine/arithmetic/lengths.h"
#include "engine/batch.h"
#include "engine/device/batch_engine.h"
#include "engine/device/device_engine.h"

/* Times longer and longer runs, on the zero that a new engine holds. The first is not counted: some
 * drivers finish building there. On a plan from the cache, this is also the probe of whether its
 * groups can wait today. */
static bool measure_speed(device_core *core, engine_report *report, failure *why) {
    engine *e = &core->public;
    for (uint32_t steps = 2;; steps *= 4) {
        const double start = clock_seconds();
        (e->batch ? batch_square : e->ops->square)(e, 0, steps);
        *report = e->ops->wait(e);
        if (!engine_report_check(e, *report, why)) return false;
        const double elapsed = clock_seconds() - start;
        e->squaring_seconds = core->pacer.step_seconds = elapsed / steps;
        if (steps > 2 && elapsed > 0.002) return true;
    }
}

static bool check_against_gmp(device_core *core, engine_report *report, failure *why) {
    oracle *begun = core->oracle;
    core->oracle = NULL;
    if (!oracle_check(begun, &core->public, report, why)) return false;
    failure not_saved;
    if (!program_save_in_cache(&core->transform.program, &not_saved) ||
        !program_record_as_checked(&core->transform.program, &not_saved))
        log_note("the kernels will be built again next time: %s", not_saved.text);
    return true;
}

static device_core *create(const engine_request *request, const device_info *device,
                           const plan_limits *limits, const device_plan *plan) {
    const modulus m = request->problem.modulus;
    const device_plan own = plan_for_modulus(*plan, m, limits->checks_sums);
    device_core *core = (limits->is_batched ? batch_engine_create
                                            : device_engine_create)(request, device, limits, &own);
    if (m.is_plus_one && limits->checks_sums && !own.wide_prime && !core->session.failed)
        core->session.failed =
            !fail(&core->session.why, "at this length no prime suits the exact check of %s",
                  modulus_name(m).text);
    return core;
}

static engine *start(const engine_request *request, const device_info *device,
                     const plan_limits *limits, const device_plan *plan, bool *has_passed_before,
                     engine_report *report, failure *why) {
    /* A length that was forced too short is checked on an exponent that it can hold. */
    engine_request checked = *request;
    checked.problem.modulus.exponent = length_exponent_at_most(plan->numbers, plan_length(plan),
                                                               request->problem.modulus.exponent);
    device_core *core = create(&checked, device, limits, plan);
    bool ready = !core->session.failed || fail(why, "%s", core->session.why.text);
    *has_passed_before = ready && program_is_checked(&core->transform.program);
    if (ready && core->oracle) ready = check_against_gmp(core, report, why);
    if (ready && !modulus_equals(checked.problem.modulus, request->problem.modulus)) {
        engine_close(&core->public);
        core = create(request, device, limits, plan);
    }
    if (ready && measure_speed(core, report, why)) return &core->public;
    engine_close(&core->public);
    return NULL;
}

/* If a program that has passed before miscomputes once, that says nothing against its plan. */
engine *device_engine_start(const engine_request *request, const device_info *device,
                            const plan_limits *limits, const device_plan *plan,
                            engine_report *report, failure *why) {
    bool has_passed_before = false;
    engine *e = start(request, device, limits, plan, &has_passed_before, report, why);
    if (e || !has_passed_before || request->preferences.strict || why->blame != BLAME_DEVICE ||
        report->cause == ENGINE_LOST)
        return e;
    log_note("%s while the engine started; starting it again", why->text);
    return start(request, device, limits, plan, &has_passed_before, report, why);
}
