#include "mersenne/run/checks.h"

#include "base/clock.h"
#include "base/stop.h"
#include "mersenne/run/recover.h"

#include <math.h>

static void note_passed(runner *r, uint32_t iteration) {
    streak_note_passed(&r->failed_checks, iteration);
    if (iteration == r->good.iteration) r->good_is_verified = true;
}

step runner_check_on_device(runner *r) {
    computation s = runner_computation(r);
    const computation_outcome outcome =
        computation_end(&s, r->good.sequence->check_on_device(&s, &r->good, &r->start));
    if (outcome == COMPUTATION_PASSED) note_passed(r, r->good.iteration);
    return runner_after_computation(r, &s, outcome, r->good.sequence->check_name);
}

static void start_check(runner *r) {
    background_check_discard(r->check);
    r->check = background_check_start(&r->good);
    r->last_check = clock_seconds();
    r->check_iteration = r->good.iteration;
}

static step finish_check(runner *r) {
    if (!task_check(r->check->task, r->why)) return STEP_FAILED;
    const uint32_t iteration = r->check->state.iteration;
    const bool passed = r->check->passed;
    if (passed) {
        test_state verified = r->check->state; /* shares the integers, which are only read */
        verified.history = r->good.history;
        saver_checkpoint(&r->saver, &verified, true);
        note_passed(r, iteration);
    }
    background_check_discard(r->check);
    r->check = NULL;
    return passed ? STEP_DONE
                  : runner_after_failed_check(r, r->good.sequence->check_name, iteration);
}

step runner_tend_background_check(runner *r) {
    if (r->check) return task_is_done(r->check->task) ? finish_check(r) : STEP_DONE;
    if (r->good.sequence->check_on_host && !r->good_is_verified &&
        r->good.iteration != r->check_iteration &&
        clock_seconds() - r->last_check >= r->options->host_check_seconds)
        start_check(r);
    return STEP_DONE;
}

static step await_check(runner *r) {
    start_check(r);
    while (!task_is_done(r->check->task)) {
        progress now = runner_progress(r);
        now.activity = r->good.sequence->check_name;
        runner_show(r, &now);
        if (runner_is_called_away(r) ||
            !stop_sleep(fmin(0.1, 0.001 + (clock_seconds() - r->last_check) / 8)))
            return STEP_STOPPED;
    }
    return finish_check(r);
}

step runner_verify(runner *r) {
    if (r->good_is_verified) return STEP_DONE;
    if (r->good.sequence->check_on_host) return await_check(r);
    const step checked = runner_check_on_device(r);
    if (checked == STEP_DONE) runner_save(r);
    return checked;
}
