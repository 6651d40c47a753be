#include "jobs/ecm/ecm.h"

#include "base/log.h"
#include "base/stop.h"
#include "factoring/export.h"
#include "factoring/primes.h"
#include "job/sitting.h"
#include "jobs/ecm/search.h"
#include "jobs/ecm/stages.h"

#include <math.h>

/* The device waits rather than let more cohorts pile up behind their gcds. */
enum { MOST_UNDECIDED = 3 };
static const double POLL_SECONDS = 0.002;

/* Fewer curves than this share of an engine's members get a smaller one. */
static const double LEAST_FILL = 0.9;

struct ecm {
    cohort_run run; /* first, so that its work leads back here */
    ecm_state state;
    ecm_order order;
    mpz_t multiplier;

    /* These last only as long as ecm_run. */
    const job_context *context;
    sitting sitting;
    batch_budget budget; /* it has no members until it is found */
    roundoff_record roundoffs;
    bool never_waits, has_expired_wait, was_off_curve;
    uint64_t counted_formulas; /* at the last line that -c asked for */
    capture last;              /* of this engine */
    bool has_failed;           /* for good, as `why` says */
    failure *why;
};

/* How far it has come. */

static double share_of_cohort(const ecm *job, bool has_begun, uint64_t bits_left,
                              uint64_t covered) {
    const bounds b = job->state.bounds;
    const curve_plan plan = job->run.plan;
    const double first =
        has_begun ? 1 - fmin(1, (double)bits_left / (double)multiplier_bits(job->multiplier)) : 0;
    const double second = b.b2 > b.b1 ? (double)(covered - b.b1) / (double)(b.b2 - b.b1) : 0;
    return (first * plan.stage1_cost + second * plan.stage2_cost) /
           (plan.stage1_cost + plan.stage2_cost);
}

/* In curves, with what the engine has done since the last capture. */
static double under_way(const ecm *job) {
    const cohort_run *run = &job->run;
    double curves = 0;
    for (const cohort *c = job->state.cohorts; c; c = c->next) {
        curves += c->count * (c == run->cohort
                                  ? share_of_cohort(job, true, run->bits_left, run->covered)
                                  : share_of_cohort(job, c->has_begun, c->bits_left, c->covered));
    }
    return curves;
}

static double share_done(const ecm *job) {
    return (job->state.done + under_way(job)) / job->state.curves;
}

static progress progress_of(const ecm *job, const char *activity) {
    static const char *const NAMES[] = {"ECM", "ECM stage 1", "ECM stage 2"};
    const cohort_run *run = &job->run;
    const engine *e = run->work.engine;
    progress now = {NAMES[run->cohort ? run->stage : 0],
                    job->state.modulus,
                    job->state.done,
                    job->state.curves,
                    .activity = activity,
                    .unit = "curve",
                    .under_way = under_way(job)};
    if (!e) return now;
    now.length = e->about.length;
    now.device = e->about.device.text;
    now.plan = e->about.plan.text;
    now.pci_address = e->about.pci_address.text;
    now.roundoff = job->last.report.roundoff;
    now.iteration_squarings = run->plan.stage1_cost + run->plan.stage2_cost;
    now.iteration_seconds = now.iteration_squarings * e->squaring_seconds / e->members;
    return now;
}

static bool save(ecm *job) { return sitting_save(&job->sitting, share_done(job), &(failure){0}); }

/* The gcds. */

static void start_searches(const ecm *job, cohort *c) {
    const ecm_state *state = &job->state;
    const bool exports = job->context->options->export_file && !c->is_exported;
    search_order order = {state->modulus, assignment_factors(job->context->job), c->count,
                          .family = job->order.family, .sigmas = c->sigmas};
    if (cohort_is_finished(c, state->bounds) && state->bounds.b2 > state->bounds.b1 &&
        !c->searches[1]) {
        order.values = c->residues[RESIDUE_ACCUMULATOR].of;
        c->searches[1] = curve_search_start(&order);
    }
    if (cohort_is_past_stage1(c) && !c->searches[0]) { /* the identity has y = 1 */
        order.values = c->residues[RESIDUE_Z].of;
        order.less = c->residues[RESIDUE_Y].of;
        order.export_b1 = exports ? state->bounds.b1 : 0;
        c->searches[0] = curve_search_start(&order);
    }
}

static bool cohort_has_found(const cohort *c) {
    if (!c->searches[0] || !curve_search_is_done(c->searches[0])) return false;
    return curve_search_has_found(c->searches[0]) ||
           (c->searches[1] && curve_search_has_found(c->searches[1]));
}

static bool cohort_is_decided(const ecm *job, const cohort *c) {
    return cohort_has_found(c) ||
           (cohort_is_finished(c, job->state.bounds) && curve_search_is_done(c->searches[0]) &&
            (!c->searches[1] || curve_search_is_done(c->searches[1])));
}

static bool has_found(const ecm *job) {
    for (const cohort *c = job->state.cohorts; c; c = c->next) {
        if (cohort_has_found(c)) return true;
    }
    return false;
}

static bool awaits_export(const ecm *job, const cohort *c) {
    return job->context->options->export_file && c->searches[0] && !c->is_exported;
}

/* A cohort is saved before its lines are written, so that no kill leaves lines of curves that the
 * job has forgotten. */
static bool export_cohort(ecm *job, cohort *c) {
    const search_finding *found = curve_search_finding(c->searches[0], job->why);
    if (!found) return false;
    if (found->lines &&
        !(sitting_save(&job->sitting, share_done(job), job->why) &&
          export_append(job->context->options->export_file, found->lines, c->is_resumed, job->why)))
        return false;
    c->is_exported = true;
    return true;
}

static bool searches_are_sound(const cohort *c, failure *why) {
    return curve_search_finding(c->searches[0], why) &&
           (!c->searches[1] || curve_search_finding(c->searches[1], why));
}

/* Exports what is ready, and counts the curves whose gcds have come out as 1. */
static bool tend_searches(ecm *job) {
    ecm_state *state = &job->state;
    for (cohort *c = state->cohorts; c && !job->has_failed; c = c->next) {
        if (awaits_export(job, c) && curve_search_is_done(c->searches[0]))
            job->has_failed = !export_cohort(job, c);
    }
    for (cohort *c = NULL; !job->has_failed && (c = state->cohorts) && c != job->run.cohort;) {
        if (!cohort_is_decided(job, c) || cohort_has_found(c) || awaits_export(job, c)) break;
        job->has_failed = !searches_are_sound(c, job->why);
        if (job->has_failed) break;
        state->done += c->count;
        cohort_remove_first(state);
    }
    return !job->has_failed;
}

/* The engine's work. */

static bool is_sound(capture taken) {
    return taken.report.cause == ENGINE_FINE && !taken.is_off_curve;
}

static bool take_capture(ecm *job) {
    job->last = cohort_capture(&job->run);
    if (!is_sound(job->last)) return false;
    if (job->run.has_moved) sitting_note_passed(&job->sitting, share_done(job));
    job->state.length = job->run.work.engine->about.length;
    job->has_failed = job->has_failed || !claim_check(job->context->claim, job->why);
    return !job->has_failed;
}

static bool may_go_on(curve_work *work) {
    ecm *job = (ecm *)work;
    const uint32_t every = job->context->run->save_every;
    const bool is_asked = every && work->formulas / every > job->counted_formulas / every;
    if (!is_asked && !sitting_look_is_due(&job->sitting)) return true;
    sitting_show(&job->sitting, progress_of(job, NULL));
    if (!tend_searches(job) || has_found(job) || sitting_must_leave(&job->sitting) ||
        work->engine->batch->has_failed(work->engine))
        return false;
    if (!is_asked && !sitting_save_is_due(&job->sitting)) return true;
    if (!take_capture(job)) return false;
    job->counted_formulas = work->formulas;
    save(job);
    if (is_asked) sitting_report(&job->sitting, progress_of(job, NULL));
    return true;
}

static void close_engine(ecm *job) {
    engine_close(job->run.work.engine);
    job->run.work.engine = NULL;
}

/* The cohorts that are still to come are made equal, so that none leaves the device half empty. */
static cohort *next_cohort(ecm *job) {
    ecm_state *state = &job->state;
    cohort *c = state->cohorts;
    while (c && cohort_is_finished(c, state->bounds)) c = c->next;
    const uint32_t begun = ecm_curves_begun(state), left = c ? c->count : state->curves - begun;
    const uint32_t count = DIVIDE_UP(left, DIVIDE_UP(left, job->budget.members));
    if (c && count < left) {
        cohort_split(c, count);
        start_searches(job, c);
        start_searches(job, c->next);
    }
    if (c) return c;
    c = cohort_add(state, count);
    for (uint32_t i = 0; i < count; i++)
        c->sigmas[i] = job->order.first_sigma ? job->order.first_sigma + begun + i : sigma_random();
    return c;
}

static bool find_budget(ecm *job) {
    const ecm_state *state = &job->state;
    const run_options *options = job->context->run;
    engine_request request = options->engine;
    request.problem.modulus = state->modulus;
    request.ruled_out.least_length =
        LARGER(request.ruled_out.least_length, state->history.least_length);
    request.ruled_out.never_wait = job->never_waits;
    request.ruled_out.wait_expired = job->has_expired_wait && !request.preferences.plan;
    job->has_expired_wait = false;
    if (!batch_budget_find(request, options->open_engine, job->context->options->memory_limit,
                           state->bounds, state->curves - state->done, &job->budget, job->why))
        return false;
    job->budget.request.ruled_out.wait_expired = false;
    job->run.plan = job->budget.plan;
    return true;
}

static bool open_engine(ecm *job, uint32_t members) {
    engine_request request = job->budget.request;
    request.problem.members = members;
    request.problem.slots = job->budget.plan.slots;
    close_engine(job);
    engine *e = job->run.work.engine = job->context->run->open_engine(&request, job->why);
    if (e)
        log_detail("%s ECM: %u curves at once with %u slots each in %s, length %s on %s, plan %s",
                   modulus_name(e->modulus).text, members, request.problem.slots,
                   size_text(e->about.device_bytes).text, length_text(e->about.length).text,
                   e->about.device.text, e->about.plan.text);
    return e != NULL;
}

/* Building kernels cannot be interrupted, nor can a long curve's parameters. So all is saved before
 * those, and a stop may just exit. */
static bool load_next_cohort(ecm *job) {
    cohort *c = job->budget.members ? next_cohort(job) : NULL;
    const engine *e = job->run.work.engine;
    const bool keeps_engine =
        c && e && c->count <= e->members && c->count >= LEAST_FILL * e->members;
    const bool is_saved = (!keeps_engine || job->order.family != SUYAMA) && save(job);
    if (is_saved) stop_allow_exit();
    if (!keeps_engine) sitting_show(&job->sitting, progress_of(job, "preparing the kernels"));
    if (!c && find_budget(job)) c = next_cohort(job);
    const bool is_ready = c && (keeps_engine || open_engine(job, c->count));
    if (is_ready) {
        job->run.cohort = c;
        cohort_load(&job->run, job->order.family);
    }
    if (is_saved) stop_forbid_exit();
    return is_ready;
}

/* Counts the fault that the last capture has met. A fault may have been in a table or in the
 * kernels' code, so each retry has a new engine. A point that is off its curve twice was spoilt on
 * the host. */
static bool recover(ecm *job) {
    const engine *e = job->run.work.engine;
    const engine_report report = job->last.report;
    test_history *history = &job->state.history;
    cohort *c = job->run.cohort;
    failure fault = {.text = "a point has left its curve"};
    engine_report_check(e, report, &fault);
    switch (report.cause) {
    case ENGINE_FINE:
        history->errors[ERROR_CHECK]++;
        if (job->was_off_curve) cohort_restart(&job->state, c);
        break;
    case ENGINE_INVALID_DATA: history->errors[ERROR_INVALID_DATA]++; break;
    case ENGINE_BAD_TRANSFER: history->errors[ERROR_TRANSFER]++; break;
    case ENGINE_WAIT_EXPIRED: job->never_waits = job->has_expired_wait = true; break;
    case ENGINE_LOST:
        return fail_device(
            job->why,
            "%s. The checkpoints are kept; check the driver and the card, then start again",
            fault.text);
    default: roundoff_count(&job->roundoffs, report, 1, &e->about, history);
    }
    job->was_off_curve = job->last.is_off_curve && !job->was_off_curve;
    job->budget.members = 0;
    job->last = (capture){.report.cause = ENGINE_FINE};
    return sitting_may_retry(&job->sitting, share_done(job), fault.text, job->why);
}

/* Returns when the cohort is finished, or the work may not go on. */
static void run_cohort(ecm *job) {
    cohort *c = job->run.cohort;
    for (bool goes_on = true; goes_on && !cohort_is_finished(c, job->state.bounds);) {
        goes_on = cohort_run_stage(&job->run);
        goes_on = is_sound(job->last) && take_capture(job) && goes_on;
        start_searches(job, c);
    }
    const bool has_fault = !is_sound(job->last);
    if (has_fault && !job->has_failed) job->has_failed = !recover(job);
    if (has_fault) close_engine(job);
    job->run.cohort = NULL;
}

typedef struct {
    uint32_t finished;
    bool has_work, awaits_export;
} census;

static census take_census(const ecm *job) {
    census found = {.has_work = ecm_curves_begun(&job->state) < job->state.curves};
    for (const cohort *c = job->state.cohorts; c; c = c->next) {
        found.finished += cohort_is_finished(c, job->state.bounds);
        found.has_work |= !cohort_is_finished(c, job->state.bounds);
        found.awaits_export |= awaits_export(job, c);
    }
    return found;
}

run_outcome ecm_run(ecm *job, failure *why) {
    job->why = why;
    for (cohort *c = job->state.cohorts; c; c = c->next) start_searches(job, c);
    bool is_over = false;
    while (tend_searches(job)) {
        const census now = take_census(job);
        is_over = has_found(job) || (!now.has_work && !now.awaits_export);
        if (is_over || sitting_must_leave(&job->sitting)) break;
        if (!now.has_work || now.finished >= MOST_UNDECIDED) {
            if (sitting_look_is_due(&job->sitting))
                sitting_show(&job->sitting, progress_of(job, "the gcds"));
            stop_sleep(POLL_SECONDS);
        } else if (load_next_cohort(job)) {
            run_cohort(job);
        } else {
            job->has_failed = true;
        }
    }
    close_engine(job);
    if (!is_over && !job->has_failed) return sitting_leave(&job->sitting, share_done(job), why);
    if (ecm_curves_begun(&job->state) > 0) {
        save(job);
    } else { /* it was refused */
        json_auto_t *notes = json_object();
        saved_work_note(job->context->job, notes);
        saved_work_remove(job->context->claim, notes, NULL, &(failure){0});
    }
    return job->has_failed ? RUN_FAILED : RUN_UNDECIDED;
}

ecm *ecm_open(const job_context *context, ecm_order *order, failure *why) {
    ecm *job = allocate(1, sizeof *job);
    ecm_state *state = &job->state;
    bool is_found = false;
    state->modulus = context->job->modulus;
    mpz_init(job->multiplier);
    bool is_open = saved_work_read(context, &ECM_FORMAT, state, &is_found, why);
    if (!is_found) {
        ecm_state_clear(state);
        *state = (ecm_state){state->modulus, order->bounds, order->curves, .cohorts = NULL};
    }
    order->bounds = state->bounds;
    order->curves = state->curves;
    stop_allow_exit();
    is_open = is_open && smooth_exponent(job->multiplier, 1, 0, state->bounds.b1, why);
    stop_forbid_exit();
    if (!is_open) {
        ecm_discard(job);
        return NULL;
    }
    job->order = *order;
    job->context = context;
    job->sitting = sitting_begin(context, &ECM_FORMAT, state, &state->history);
    job->run = (cohort_run){{.may_go_on = may_go_on},
                            .bounds = state->bounds,
                            .plan = curve_plan_within(state->bounds, MOST_SLOTS),
                            .multiplier = job->multiplier};
    if (is_found && share_done(job) > 0)
        log_note("resuming ECM of %s at %.2f%%, with %u of %u curves done",
                 modulus_name(state->modulus).text, 100 * share_done(job), state->done,
                 state->curves);
    return job;
}

/* A find waits for the gcds of the finished cohorts, whose curves count too. */
bool ecm_is_decided(const ecm *job) {
    for (const cohort *c = job->state.cohorts; c; c = c->next) {
        if (cohort_has_found(c)) return true;
        if (cohort_is_finished(c, job->state.bounds) && !cohort_is_decided(job, c)) return false;
    }
    return true;
}

bool ecm_find(const ecm *job, ecm_finding *found, failure *why) {
    const ecm_state *state = &job->state;
    *found =
        (ecm_finding){.curves = state->done, .length = state->length, .history = state->history};
    for (const cohort *c = state->cohorts; c; c = c->next) {
        const bool is_finished = cohort_is_finished(c, state->bounds);
        if (!cohort_has_found(c)) {
            if (is_finished && !searches_are_sound(c, why)) return false;
            found->curves += is_finished ? c->count : 0;
            continue;
        }
        found->stage = curve_search_has_found(c->searches[0]) ? 1 : 2;
        const search_finding *own = curve_search_finding(c->searches[found->stage - 1], why);
        if (!own) return false;
        const bool are_complete = found->stage == 2 || state->bounds.b2 == state->bounds.b1;
        found->curves += are_complete ? c->count : 1;
        found->factors = own->factors;
        found->sigma = c->sigmas[own->lucky];
        break;
    }
    return true;
}

void ecm_discard(ecm *job) {
    if (!job) return;
    ecm_state_clear(&job->state);
    mpz_clear(job->multiplier);
    free(job);
}
