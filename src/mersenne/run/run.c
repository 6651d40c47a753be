#include "mersenne/run/run.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/stop.h"
#include "mersenne/run/checks.h"
#include "mersenne/run/iterate.h"
#include "mersenne/run/resume.h"

#include <math.h>

/* Ends a run of --iterations, without a check that would take longer than the run: the host's, or
 * the device's within the first block. */
static step stop_early(runner *r) {
    const step checked = r->good.sequence->check_on_host || r->good.iteration < r->good.block
                             ? STEP_DONE
                             : runner_verify(r);
    if (checked != STEP_DONE) return checked;
    r->last_stretch.res64 = residue_low_bits(r->good.residues[VALUE]);
    runner_report(r, r->good.iteration);
    return STEP_STOPPED;
}

static step conclude(runner *r, test_result *result) {
    step outcome = runner_verify(r);
    if (outcome != STEP_DONE) return outcome;
    result->length = r->engine->about.length;
    outcome = r->good.sequence->conclude(r, &result->verdict);
    if (outcome != STEP_DONE) return outcome;
    result->shift = r->good.shift;
    result->history = runner_progress(r).history;
    return STEP_DONE;
}

/* A fault may have been in a table or in the kernels' code, so each retry has a new engine. */
static bool renew_engine(runner *r) {
    const bool lengthens = r->engine->about.length < r->good.history.least_length;
    if (!runner_open_engine(r)) return false;
    if (lengthens && r->engine->about.length >= r->good.history.least_length)
        log_note("moved to the longer length %s", length_text(r->engine->about.length).text);
    return true;
}

static step run_to_the_end(runner *r, test_result *result) {
    step outcome = runner_resume(r);
    if (outcome != STEP_DONE) return outcome;
    r->timed_until = r->last_save = r->last_check = clock_seconds();
    if (r->options->first_save_seconds > 0)
        r->last_save -= fmax(0, r->options->save_seconds - r->options->first_save_seconds);
    r->reported = r->good.iteration;
    /* Short sittings, such as a cluster's, would otherwise never reach a check. */
    if (!r->good_is_verified && !r->options->stop_after)
        r->last_check -= r->options->host_check_seconds;

    const uint32_t stop_after = r->options->stop_after, last = r->start.last_iteration;
    const bool stops_early = stop_after && stop_after <= last;
    do {
        outcome = runner_iterate(r, stops_early ? stop_after : last);
        if (outcome == STEP_DONE) outcome = stops_early ? stop_early(r) : conclude(r, result);
    } while (outcome == STEP_RETRY && renew_engine(r));
    return outcome == STEP_RETRY ? STEP_FAILED : outcome;
}

/* The state is on the host by now, so it can wait for the disk with the device free. No wait brings
 * back a lost point or a lost claim. */
static bool save_before_leaving(runner *r) {
    const run_observer *observer = r->observer;
    failure unsaved;
    while (!saver_flush(&r->saver, &unsaved)) {
        fail(r->why, "the work since the last checkpoint is not saved: %s", unsaved.text);
        if (!observer->on_unsaved || saver_has_lost_point(&r->saver, &unsaved) ||
            !claim_check(r->claim, &unsaved) || !observer->on_unsaved(observer->context, r->why))
            return false;
    }
    return true;
}

run_outcome run_test(const claim *c, const sequence *steps, const assignment *job,
                     const run_options *options, const run_observer *observer, test_result *result,
                     failure *why) {
    *result = (test_result){0};
    runner r = {.claim = c,
                .job = job,
                .options = options,
                .observer = observer,
                .why = why,
                .points = points_in(options->points.folder, c->modulus),
                .timed_until = clock_seconds()};
    state_init(&r.start);
    state_init(&r.good);
    saver_open(&r.saver, c, options->archive, &r.points);

    result->verdict.is_prime = is_power_of_three(c->modulus) && c->modulus.exponent == 2;
    step outcome = !sequence_start(&r.start, steps, c->modulus, job, why) ? STEP_FAILED
                   : is_power_of_three(c->modulus)                        ? STEP_DONE
                                                   : run_to_the_end(&r, result);
    if (r.engine) r.engine->has_served_well = outcome == STEP_DONE;
    engine_close(r.engine);
    if (outcome == STEP_STOPPED && r.is_called_away && !stop_requested()) outcome = STEP_MADE_WAY;
    if (outcome != STEP_STOPPED && outcome != STEP_MADE_WAY) {
        saver_flush(&r.saver, &(failure){0});
    } else if (!save_before_leaving(&r)) {
        outcome = STEP_FAILED;
    }
    if (outcome == STEP_STOPPED && r.good.iteration != options->stop_after)
        log_note("stopped on request; %s is saved at iteration %u", modulus_name(c->modulus).text,
                 r.good.iteration);

    background_check_discard(r.check);
    saver_close(&r.saver);
    state_clear(&r.start);
    state_clear(&r.good);
    switch (outcome) {
    case STEP_DONE: return RUN_FINISHED;
    case STEP_STOPPED: return RUN_STOPPED;
    case STEP_MADE_WAY: return RUN_MADE_WAY;
    default: return RUN_FAILED;
    }
}
