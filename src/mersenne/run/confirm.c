#include "mersenne/run/confirm.h"

#include "base/host.h"
#include "base/log.h"
#include "engine/gmp_engine.h"
#include "mersenne/run/recover.h"
#include "mersenne/store/checkpoints.h"

enum { HOST_STEPS = 3 };

/* Loads the checkpoint at the anchor, or failing that the nearest checkpoint that leaves something
 * to run again. */
static bool load_earlier_state(runner *r, test_state *state) {
    failure unsaved;
    saver_flush(&r->saver, &unsaved);
    const checkpoint_query anchor = {.at_most = anchor_iteration(&r->good)};
    const checkpoint_query oldest = {.at_most = r->good.iteration - 1, .oldest = true};
    checkpoint_outcome found = checkpoints_load(r->claim, &r->start, anchor, state, r->why);
    if (found == CHECKPOINT_NONE)
        found = checkpoints_load(r->claim, &r->start, oldest, state, r->why);
    if (found == CHECKPOINT_NONE) state_copy(state, &r->start);
    return found != CHECKPOINT_FAILED;
}

/* Takes `from` on to `iteration` with a new shift, if the number has any. The value must be
 * `expected`, if that is given.
 */
static step run_again(runner *r, engine *e, const test_state *from, uint32_t iteration,
                      const test_state *expected, test_state *reached) {
    const uint32_t count = iteration - from->iteration;
    state_copy(reached, from);
    reached->shift = shift_other_than(from->shift, host_random(), from->modulus);
    reached->block = 0;
    computation s = runner_computation(r);
    s.engine = e;
    computation_begin(&s, "repeating the last iterations", count);
    cursor c = cursor_load(e, 0, reached);
    const bool passed =
        computation_advance(&s, &c, count) && computation_collect(&s, &c, reached) &&
        reached->sequence->is_plausible(reached) &&
        (!expected || mpz_cmp(reached->residues[VALUE], expected->residues[VALUE]) == 0);
    return runner_after_computation(r, &s, computation_end(&s, passed),
                                    "confirmation with another shift");
}

/* Sets `near_end` to the state `steps` before the last, which the host has seen lead to the last.
 */
static step approach_end(runner *r, const test_state *earlier, uint32_t steps,
                         test_state *near_end) {
    const uint32_t last = r->good.iteration;
    steps = SMALLER(steps, last - earlier->iteration);
    const step outcome = run_again(r, r->engine, earlier, last - steps, NULL, near_end);
    if (outcome != STEP_DONE) return outcome;
    auto_engine *host = gmp_engine_open(&(engine_request){.problem.modulus = earlier->modulus});
    AUTO_STATE(end);
    return run_again(r, host, near_end, last, &r->good, &end);
}

/* An engine that does not fit or build can be done without. One that miscomputes cannot. */
static step open_other_engine(runner *r) {
    r->confirming_kind = r->engine->about.other_kind;
    if (r->confirming_kind == ENGINE_AUTOMATIC || runner_open_engine(r)) return STEP_DONE;
    const char *name = engine_kind_name(r->confirming_kind);
    r->confirming_kind = ENGINE_AUTOMATIC;
    if (r->why->blame == BLAME_DEVICE) {
        fail_device(r->why,
                    "--engine %s fails here, so the result of %s cannot be trusted: %s. "
                    "The checkpoints are kept; test the device with cllucas -r, or finish on "
                    "another",
                    name, modulus_name(r->good.modulus).text, r->why->text);
        return STEP_FAILED;
    }
    log_note("cannot repeat the last iterations with --engine %s: %s", name, r->why->text);
    return runner_open_engine(r) ? STEP_DONE : STEP_FAILED;
}

static step reproduce(runner *r, const test_state *earlier, const test_state *near_end) {
    step outcome = open_other_engine(r);
    if (outcome != STEP_DONE) return outcome;
    AUTO_STATE(again);
    outcome = run_again(r, r->engine, earlier, near_end->iteration, near_end, &again);
    if (r->confirming_kind == ENGINE_AUTOMATIC) return outcome;
    if (outcome == STEP_DONE)
        log_note("the last %u iterations came out the same with --engine %s",
                 r->good.iteration - earlier->iteration, engine_kind_name(r->confirming_kind));

    /* The other engine stays open for the proof, but a retry opens the faster one. */
    r->confirming_kind = ENGINE_AUTOMATIC;
    return outcome;
}

step confirm_prime(runner *r) {
    AUTO_STATE(earlier);
    AUTO_STATE(near_end);
    if (!load_earlier_state(r, &earlier)) return STEP_FAILED;
    step outcome = approach_end(r, &earlier, HOST_STEPS, &near_end);
    if (outcome == STEP_DONE) outcome = reproduce(r, &earlier, &near_end);
    if (outcome != STEP_DONE) return outcome;
    return checkpoints_keep_evidence(r->claim, &earlier, r->why) ? STEP_DONE : STEP_FAILED;
}

step find_value_before_last(runner *r, mpz_t value) {
    AUTO_STATE(earlier);
    AUTO_STATE(near_end);
    const step outcome =
        load_earlier_state(r, &earlier) ? approach_end(r, &earlier, 1, &near_end) : STEP_FAILED;
    mpz_swap(value, near_end.residues[VALUE]);
    return outcome;
}
