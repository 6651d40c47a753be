/* When the checks run, and what follows from them. */
#include "mersenne/run/runner.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/stop.h"
#include "mersenne/gerbicz.h"
#include "mersenne/store/shelf.h"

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

/* The anchor, or failing that the nearest checkpoint that leaves something to run again. */
static bool load_earlier_state(runner *r, test_state *state) {
    failure unsaved;
    saver_flush(&r->saver, &unsaved);
    const shelf_query queries[] = {{.at_most = anchor_iteration(&r->good)},
                                   {.at_most = r->good.iteration - 1, .oldest = true}};
    shelf_outcome found = shelf_load(r->claim, &r->start, queries[0], state, r->why);
    if (found == SHELF_NONE) found = shelf_load(r->claim, &r->start, queries[1], state, r->why);
    if (found == SHELF_NONE) state_copy(state, &r->start);
    return found != SHELF_FAILED;
}

step runner_confirm_prime(runner *r) {
    const uint32_t p = r->good.exponent;
    test_state earlier, again;
    state_init(&earlier);
    state_init(&again);
    step outcome = STEP_FAILED;
    if (load_earlier_state(r, &earlier)) {
        state_copy(&again, &earlier);
        again.shift = (uint32_t)((earlier.shift + 1 + host_random() % (p - 1)) % p);
        again.block = 0;
        const uint32_t count = r->good.iteration - earlier.iteration;
        stint s = runner_stint(r);
        stint_begin(&s, "confirming the prime", count);
        cursor c = cursor_load(r->engine, 0, &again);
        const bool same = stint_advance(&s, &c, count) && stint_collect(&s, &c, false, &again) &&
                          mpz_cmp(again.value, r->good.value) == 0;
        outcome = runner_after_stint(r, &s, stint_end(&s, same), "confirmation with another shift");
    }
    if (outcome == STEP_DONE && !shelf_keep_evidence(r->claim, &earlier, r->why))
        outcome = STEP_FAILED;
    state_clear(&earlier);
    state_clear(&again);
    return outcome;
}
