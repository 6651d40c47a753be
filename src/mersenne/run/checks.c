/* When the checks run, and what follows from them. */
#include "mersenne/run/runner.h"

#include "base/clock.h"
#include "base/stop.h"
#include "mersenne/gerbicz.h"

#include <math.h>

static void note_passed(runner *r, uint32_t iteration) {
    trouble_passed(&r->failed_checks, iteration);
    if (iteration == r->good.iteration) r->good_is_verified = true;
}

step runner_check_gerbicz(runner *r) {
    stint s = runner_stint(r);
    const stint_outcome outcome = gerbicz_check(&s, CURSOR_REGISTERS, &r->good, r->start.value);
    if (outcome == STINT_PASSED) note_passed(r, r->good.iteration);
    return runner_after_stint(r, &s, outcome, "Gerbicz check");
}

static void start_jacobi(runner *r) {
    jacobi_discard(r->jacobi);
    r->jacobi = jacobi_start(&r->good);
    r->last_jacobi = clock_seconds();
    r->jacobi_iteration = r->good.iteration;
}

static step finish_jacobi(runner *r) {
    const test_state *checked = jacobi_state(r->jacobi);
    const uint32_t iteration = checked->iteration;
    const bool passed = jacobi_passed(r->jacobi);
    if (passed) {
        test_state verified = *checked; /* shares the integers, which are only read */
        verified.history = r->good.history;
        saver_checkpoint(&r->saver, &verified, true);
        note_passed(r, iteration);
    }
    jacobi_discard(r->jacobi);
    r->jacobi = NULL;
    return passed ? STEP_DONE : runner_after_failed_check(r, "Jacobi check", iteration);
}

step runner_tend_jacobi(runner *r) {
    if (r->jacobi) return jacobi_is_done(r->jacobi) ? finish_jacobi(r) : STEP_DONE;
    if (r->good.kind == TEST_LL && !r->good_is_verified &&
        r->good.iteration != r->jacobi_iteration &&
        clock_seconds() - r->last_jacobi >= r->options->jacobi_seconds)
        start_jacobi(r);
    return STEP_DONE;
}

static step await_jacobi(runner *r) {
    start_jacobi(r);
    while (!jacobi_is_done(r->jacobi)) {
        progress now = runner_progress(r);
        now.activity = "Jacobi check";
        runner_show(r, &now);
        if (!stop_sleep(fmin(0.1, 0.001 + (clock_seconds() - r->last_jacobi) / 8)))
            return STEP_STOPPED;
    }
    return finish_jacobi(r);
}

step runner_verify(runner *r) {
    if (r->good_is_verified) return STEP_DONE;
    if (r->good.kind == TEST_LL) return await_jacobi(r);
    const step checked = runner_check_gerbicz(r);
    if (checked == STEP_DONE) runner_save(r);
    return checked;
}
