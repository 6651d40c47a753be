#include "mersenne/run/recover.h"

#include "base/log.h"
#include "mersenne/store/checkpoints.h"

static bool may_retry(runner *r, failure_streak *streak, uint32_t iteration, const char *what) {
    if (streak_allows_retry(streak, iteration)) return true;
    return fail_device(r->why,
                       "%s by iteration %u, and %d retries have failed. The checkpoints "
                       "are kept in %s; test the device with cllucas -r and cllucas --memtest",
                       what, iteration, MOST_RETRIES, r->claim->folder.text);
}

static step retry_from_good(runner *r, uint32_t iteration, const char *what) {
    runner_save(r);
    if (!may_retry(r, &r->faults, iteration, what)) return STEP_FAILED;
    log_note("%s by iteration %u; going back to iteration %u", what, iteration, r->good.iteration);
    return STEP_RETRY;
}

static step after_hardware_error(runner *r, error_kind error, uint32_t iteration,
                                 const char *what) {
    r->good.history.errors[error]++;
    roundoff_end_series(&r->roundoffs);
    return retry_from_good(r, iteration, what);
}

step runner_after_fault(runner *r, engine_report report, uint32_t iteration) {
    failure fault;
    if (engine_report_check(r->engine, report, &fault)) return STEP_DONE;
    switch (report.cause) {
    case ENGINE_ROUNDOFF:
    case ENGINE_OVERFLOW:
    case ENGINE_WRONG_SUM:
        if (r->faults.count == 0) roundoff_end_series(&r->roundoffs);
        roundoff_count(&r->roundoffs, report, iteration, &r->engine->about, &r->good.history);
        return retry_from_good(r, iteration, fault.text);
    case ENGINE_INVALID_DATA:
        return after_hardware_error(r, ERROR_INVALID_DATA, iteration, fault.text);
    case ENGINE_BAD_TRANSFER: return after_hardware_error(r, ERROR_TRANSFER, iteration, fault.text);
    case ENGINE_WAIT_EXPIRED:
        r->slow_plan.is_in_use = r->slow_plan.is_uncounted = true;
        log_note("switching to a plan that never waits");
        return retry_from_good(r, iteration, fault.text);
    default:
        runner_save(r);
        fail_device(r->why,
                    "%s. The checkpoints are kept; check the driver and the card, then start again",
                    fault.text);
        return STEP_FAILED;
    }
}

step runner_after_zero(runner *r, uint32_t iteration) {
    return after_hardware_error(r, ERROR_ZERO, iteration, "the data turned to zero");
}

step runner_after_disagreement(runner *r, uint32_t iteration) {
    return after_hardware_error(r, ERROR_DISAGREEMENT, iteration, "the two runs disagreed");
}

/* A value that was corrupt just when it was checked can pass the Jacobi check once and fail ever
 * after. So the second failure from one verified checkpoint goes back to the one before it. */
static bool load_verified(runner *r, uint32_t before) {
    checkpoint_query query = {.at_most = before - 1, .verified_only = true};
    checkpoint_outcome found = checkpoints_load(r->claim, &r->start, query, &r->good, r->why);
    if (found == CHECKPOINT_NONE) state_copy(&r->good, &r->start);
    if (found != CHECKPOINT_VERIFIED || !r->good.sequence->check_on_host || !r->good.rollbacks ||
        !r->good.iteration)
        return found != CHECKPOINT_FAILED;

    AUTO_STATE(older);
    query.at_most = r->good.iteration - 1;
    found = checkpoints_load(r->claim, &r->start, query, &older, r->why);
    if (found == CHECKPOINT_VERIFIED) state_copy(&r->good, &older);
    return found != CHECKPOINT_FAILED;
}

step runner_after_failed_check(runner *r, const char *check, uint32_t iteration) {
    background_check_discard(r->check);
    r->check = NULL;
    r->check_iteration = 0;
    test_history history = r->good.history;
    history.errors[ERROR_CHECK]++;

    failure unsaved;
    saver_flush(&r->saver, &unsaved);
    if (!load_verified(r, iteration) ||
        !checkpoints_set_aside_after(r->claim, r->good.iteration, r->why))
        return STEP_FAILED;
    r->good.history = history;
    r->good.rollbacks++;
    r->good_is_verified = true;
    r->reported = r->good.iteration;
    r->faults = (failure_streak){0};
    runner_save(r);

    const label what = label_of("the %s failed", check);
    if (!may_retry(r, &r->failed_checks, iteration, what.text)) return STEP_FAILED;
    log_note("%s at iteration %u; going back to iteration %u", what.text, iteration,
             r->good.iteration);
    return STEP_RETRY;
}

step runner_after_computation(runner *r, const computation *s, computation_outcome outcome,
                              const char *check) {
    switch (outcome) {
    case COMPUTATION_PASSED: return STEP_DONE;
    case COMPUTATION_STOPPED: return STEP_STOPPED;
    case COMPUTATION_FAULT: return runner_after_fault(r, s->report, r->good.iteration + 1);
    case COMPUTATION_FAILED: break;
    }
    return runner_after_failed_check(r, check, r->good.iteration);
}
