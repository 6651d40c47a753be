/* Before a prime is announced, its last stretch is run again: with another shift, and where the
 * device can, in another arithmetic. */
#include "mersenne/run/runner.h"

#include "base/host.h"
#include "base/log.h"
#include "mersenne/store/shelf.h"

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

static step run_last_stretch_again(runner *r) {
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

step runner_confirm_prime(runner *r) {
    r->witness = r->engine->witness;
    if (r->witness == ENGINE_AUTOMATIC) return run_last_stretch_again(r);

    const char *name = engine_kind_name(r->witness);
    const bool has_witness = runner_open_engine(r);
    step outcome = has_witness ? run_last_stretch_again(r) : STEP_DONE;
    if (!has_witness) log_note("cannot confirm the prime with --engine %s: %s", name, r->why->text);
    if (has_witness && outcome == STEP_DONE) log_note("confirmed the prime with --engine %s", name);

    /* The witness may stay for the proof, but more iterations need the faster engine back. */
    r->witness = ENGINE_AUTOMATIC;
    if ((!has_witness || outcome == STEP_RETRY) && !runner_open_engine(r)) return STEP_FAILED;
    return has_witness ? outcome : run_last_stretch_again(r);
}
