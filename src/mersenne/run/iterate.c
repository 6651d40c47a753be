/* The main loop. It queues the next stretch of squarings before it collects the snapshot of the
 * last, so the device works while the host converts, checks and saves. */
#include "mersenne/run/iterate.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/stop.h"
#include "mersenne/proof_spans.h"
#include "mersenne/run/checks.h"
#include "mersenne/run/recover.h"
#include "mersenne/store/checkpoints.h"

#include <math.h>

static const double SAVE_RETRY_SECONDS = 10;

/* The reasons for a snapshot. */
typedef struct {
    bool report, save, check, proof_point;
} duties;

typedef struct {
    runner *runner;
    uint32_t until;
    cursor live;

    bool is_pending;
    cursor pending;
    duties duties;
    test_state *seen;

    bool make_way, tries_fast_plan;
    double roundoff, timed_from; /* since the last report */
    uint32_t timed_iteration;
} loop;

static uint32_t next_multiple(uint32_t iteration, uint32_t period) {
    return period ? (uint32_t)SMALLER(((uint64_t)iteration / period + 1) * period, UINT32_MAX)
                  : UINT32_MAX;
}

/* The first iteration after k that has each of the duties that fall due by iteration. */
typedef struct {
    uint32_t report, save, check, proof_point;
} agenda;

static agenda agenda_after(const loop *l, uint32_t k) {
    const run_options *options = l->runner->options;
    const test_state *state = &l->runner->good;
    const uint32_t anchor = anchor_iteration(state);
    /* A retry looks at its data just where the round-off error was seen. */
    const uint32_t suspect = l->runner->roundoffs.iteration;
    const uint32_t save =
        SMALLER(SMALLER(next_multiple(k, options->save_every), k < suspect ? suspect : l->until),
                k < anchor ? anchor : l->until);
    return (agenda){next_multiple(k, options->report_every), SMALLER(save, l->until),
                    next_multiple(k, state->sequence->check_interval
                                         ? state->sequence->check_interval(state)
                                         : 0),
                    proof_point_after(state->modulus.exponent, state->history.proof_power, k)};
}

static bool save_is_overdue(runner *r) {
    const double waited = clock_seconds() - r->last_save;
    return waited >= r->options->save_seconds ||
           (waited >= SAVE_RETRY_SECONDS && saver_is_behind(&r->saver));
}

static duties queue_stretch(loop *l) {
    const uint32_t k = l->live.iteration;
    const agenda next = agenda_after(l, k);
    const uint32_t event =
        SMALLER(SMALLER(next.report, next.save), SMALLER(next.check, next.proof_point));
    cursor_advance(&l->live, SMALLER(event - k, cursor_stretch(&l->live)));
    const uint32_t now = l->live.iteration;
    return (duties){now == next.report, now == next.save, now == next.check,
                    now == next.proof_point};
}

/* Only a whole snapshot is a state to go back to. */
static bool is_whole(const loop *l) { return l->duties.save || l->duties.check; }

static void report(loop *l, uint64_t res64) {
    runner *r = l->runner;
    const uint32_t k = l->pending.iteration;
    const double now = clock_seconds(), seconds = now - l->timed_from;
    r->last_stretch = (interim){res64, l->roundoff, seconds, seconds / (k - l->timed_iteration)};
    if (seconds < r->options->least_report_seconds) return;
    /* The line that --iterations asks for waits until its state is verified and saved. */
    if (k > r->reported && k != r->options->stop_after) runner_report(r, k);
    l->roundoff = 0;
    l->timed_from = now;
    l->timed_iteration = k;
}

static void adopt(loop *l) {
    runner *r = l->runner;
    l->seen->history = runner_progress(r).history;
    state_copy(&r->good, l->seen);
    r->good_is_verified = false;
    streak_note_passed(&r->faults, r->good.iteration);
}

/* Fills in `seen` unless the low bits are all that is wanted. */
static step read_snapshot(loop *l, uint64_t *res64) {
    runner *r = l->runner;
    bool known = false;
    reading found = {.report.cause = ENGINE_FINE};
    if (!is_whole(l) && !l->duties.proof_point) found = cursor_low_bits(&l->pending, res64, &known);
    if (!known && found.report.cause == ENGINE_FINE) {
        found = cursor_collect(&l->pending, is_whole(l), l->seen);
        *res64 = residue_low_bits(l->seen->residues[VALUE]);
    }
    if (!claim_check(r->claim, r->why)) return STEP_FAILED;
    if (found.report.cause != ENGINE_FINE)
        return runner_after_fault(r, found.report, l->pending.iteration);
    if (found.is_disputed) return runner_after_disagreement(r, l->pending.iteration);
    if (!known && !l->seen->sequence->is_plausible(l->seen))
        return runner_after_zero(r, l->pending.iteration);
    l->roundoff = fmax(l->roundoff, found.report.roundoff);
    return STEP_DONE;
}

static step accept_snapshot(loop *l) {
    runner *r = l->runner;
    const duties due = l->duties;
    uint64_t res64 = 0;
    l->is_pending = false;
    const step outcome = read_snapshot(l, &res64);
    if (outcome != STEP_DONE) return outcome;

    if (is_whole(l)) adopt(l);
    if (due.proof_point) saver_point(&r->saver, l->seen);
    if (due.check) {
        const step checked = runner_check_on_device(r);
        if (checked != STEP_DONE && checked != STEP_STOPPED) return checked;
    }
    if (due.report || l->pending.iteration == r->options->stop_after) report(l, res64);
    if (due.save || due.check) {
        runner_save(r);
        if ((r->slow_plan.is_in_use || r->engine->about.is_makeshift) &&
            slow_plan_should_end(&r->slow_plan))
            l->tries_fast_plan = true;
        const run_observer *observer = r->observer;
        l->make_way = (observer->on_save &&
                       observer->on_save(observer->context, r->good.iteration, &r->good)) ||
                      l->make_way;
    }
    return STEP_DONE;
}

static bool should_make_way(runner *r) {
    const sequence *steps = r->good.sequence;
    return runner_is_called_away(r) || (steps->is_superfluous && steps->is_superfluous(steps));
}

static step run_loop(loop *l) {
    runner *r = l->runner;
    for (bool leaving = stop_requested(); !leaving && l->live.iteration < l->until;) {
        const double start = clock_seconds();
        const uint32_t first = l->live.iteration;
        duties due = queue_stretch(l);
        step outcome = l->is_pending ? accept_snapshot(l) : STEP_DONE;
        if (outcome == STEP_DONE) outcome = runner_tend_background_check(r);
        if (outcome != STEP_DONE) return outcome;
        if (saver_has_lost_point(&r->saver, r->why)) return STEP_FAILED;

        l->make_way = should_make_way(r) || l->make_way;
        leaving = stop_requested() || l->make_way || l->tries_fast_plan;
        due.save = due.save || leaving || save_is_overdue(r);
        if (due.report || due.save || due.check || due.proof_point) {
            l->is_pending = true;
            l->pending = l->live;
            l->duties = due;
            cursor_snapshot(&l->pending, is_whole(l));
        }
        speed_add(&r->speed, clock_seconds() - start, l->live.iteration - first);
        progress now = runner_progress(r);
        now.iteration = l->live.iteration;
        runner_show(r, &now);
    }
    const step outcome = l->is_pending ? accept_snapshot(l) : STEP_DONE;
    if (outcome != STEP_DONE || r->good.iteration == l->until) return outcome;
    if (stop_requested()) return STEP_STOPPED;
    if (l->make_way) return STEP_MADE_WAY;
    log_note("trying the faster plan again");
    r->slow_plan.is_in_use = false;
    return STEP_RETRY;
}

/* Once there are new tables, no later check could tell that the old ones were corrupt. */
static step build_tables(runner *r) {
    const step verified = runner_verify(r);
    if (verified != STEP_DONE) return verified;
    computation work = runner_computation(r);
    const bool built = r->good.sequence->build_tables(&work, &r->good);
    return runner_after_computation(r, &work, computation_end(&work, built),
                                    r->good.sequence->check_name);
}

step runner_iterate(runner *r, uint32_t until) {
    if (r->good.iteration == until) return STEP_DONE;
    const step built = r->good.sequence->build_tables ? build_tables(r) : STEP_DONE;
    if (built != STEP_DONE) return built;
    AUTO_STATE(seen);
    state_copy(&seen, &r->good);
    loop l = {.runner = r,
              .seen = &seen,
              .until = until,
              .live = cursor_load(r->engine, 0, &r->good),
              .timed_from = clock_seconds(),
              .timed_iteration = r->good.iteration};
    return run_loop(&l);
}
