#include "jobs/pminus1/stage2.h"

#include "mersenne/gerbicz.h"
#include "mersenne/run/runner.h"

#include <math.h>

enum { MOST_HALVINGS = 4 };

/* A product is 0 if it reveals every factor of M at once. From here on, that takes zeroed data. */
enum { LEAST_EXPONENT_WITHOUT_ZEROS = 1279 };

static bool start(test_state *state, const assignment *job, failure *why) {
    (void)job, (void)why;
    const stage2 *s = state->sequence->stage;
    state->last_iteration = (uint32_t)grid_steps(&s->grid);
    mpz_set_ui(state->residues[ACCUMULATOR], 1);
    mpz_set_ui(state->residues[CHECK_PRODUCT], 1);
    return true;
}

static bool build_tables(computation *work, const test_state *state) {
    const stage2 *s = state->sequence->stage;
    computation_begin(work, "building the tables", 1);
    work->engine->ops->load(work->engine, BASE, s->base);
    s->method->build(s->method_data, work, state->iteration);
    return true;
}

static void load(cursor *c, const test_state *state) {
    register_load(c, ACCUMULATOR, state->residues[ACCUMULATOR], 0);
}

static void advance(cursor *c, uint32_t count) {
    const stage2 *s = c->sequence->stage;
    s->method->advance(s->method_data, c->engine, c->iteration, count);
    c->iteration += count;
}

static void before_snapshot(const cursor *c) {
    const stage2 *s = c->sequence->stage;
    if (s->method->set_check_product) s->method->set_check_product(s->method_data, c->engine);
}

static bool is_superfluous(const sequence *steps) {
    const stage2 *s = steps->stage;
    return search_has_found(s->earlier);
}

static bool is_plausible(const test_state *state) {
    return state->modulus.exponent < LEAST_EXPONENT_WITHOUT_ZEROS ||
           (mpz_sgn(state->residues[ACCUMULATOR]) != 0 &&
            mpz_sgn(state->residues[CHECK_PRODUCT]) != 0);
}

/* x is loaded again, since the tables came from the device's copy. */
static bool check(computation *work, const test_state *state, const test_state *first) {
    (void)first;
    const stage2 *s = state->sequence->stage;
    computation_begin(work, state->sequence->check_name, 1);
    work->engine->ops->load(work->engine, BASE, s->base);
    s->method->check_product_directly(s->method_data, work, state->iteration);
    AUTO_INTEGER(direct);
    return computation_fetch(work, SPARE_C, direct) &&
           mpz_cmp(direct, state->residues[CHECK_PRODUCT]) == 0;
}

static uint32_t check_interval(const test_state *state) {
    const stage2 *s = state->sequence->stage;
    const uint32_t steps =
        s->check_interval >> SMALLER(state->history.errors[ERROR_CHECK], MOST_HALVINGS);
    return LARGER(steps / s->sequence.batch, 1) * s->sequence.batch;
}

static step conclude(runner *r, verdict *v) {
    (void)v;
    stage2 *s = r->good.sequence->stage;
    mpz_set(s->accumulator, r->good.residues[ACCUMULATOR]);
    return STEP_DONE;
}

void stage2_open(stage2 *s, const grid *shape, const operation_costs *each, const mpz_t base,
                 const factor_search *earlier) {
    const grid_costs costs = costs_of_grid(shape, each);
    *s = (stage2){.sequence = {.name = "P-1 stage 2",
                               .stage = s,
                               .start = start,
                               .registers = 2,
                               .watched_registers = 1,
                               .engine_registers = STAGE2_REGISTERS,
                               .iteration_squarings = costs.step / each->squaring,
                               .batch = LARGER(shape->batch, 1),
                               .build_tables = build_tables,
                               .before_snapshot = before_snapshot,
                               .is_superfluous = is_superfluous,
                               .load = load,
                               .advance = advance,
                               .collect = gerbicz_collect, /* of any two residues */
                               .is_plausible = is_plausible,
                               .check_name = "check of stage 2",
                               .check_on_device = check,
                               .check_interval = check_interval,
                               .stored_number = 4,
                               .residue_count = 2,
                               .conclude = conclude},
                  .grid = *shape,
                  .check_interval =
                      (uint32_t)fmin(costs.check / (CHECK_SHARE * costs.step), INT32_MAX),
                  .method = shape->method == METHOD_PAIRING ? &PAIRING : &POLYNOMIAL,
                  .base = base,
                  .earlier = earlier};
    s->method_data = s->method->open(shape);
    mpz_init(s->accumulator);
}

void stage2_close(stage2 *s) {
    s->method->close(s->method_data);
    mpz_clear(s->accumulator);
}
