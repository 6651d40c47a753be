#include "mersenne/gerbicz.h"

#include <math.h>

enum { LONGEST_BLOCK = 1000, MOST_HALVINGS = 5 };

/* Each block costs a multiplication, and each check a block of squarings. */
void gerbicz_start(test_state *state, uint32_t squarings) {
    state->last_iteration = squarings;
    state->block = SMALLER(LONGEST_BLOCK, (uint32_t)sqrt(squarings) + 1);
    mpz_set_ui(state->residues[PRODUCT], 1);
}

void gerbicz_load(cursor *c, const test_state *state) {
    register_load(c, VALUE, state->residues[VALUE], state->shift);
    if (c->block) register_load(c, PRODUCT, state->residues[PRODUCT], 0);
}

static void extend_product(cursor *c) {
    c->engine->ops->multiply(c->engine, c->reg + PRODUCT, c->reg);
    c->shifts[PRODUCT] = shift_of_product(c->shifts[PRODUCT], c->shifts[VALUE], c->engine->modulus);
}

void gerbicz_advance(cursor *c, uint32_t count) {
    while (count > 0) {
        const uint32_t run = c->block ? SMALLER(count, c->block - c->iteration % c->block) : count;
        if (c->block && c->iteration % c->block == 0) extend_product(c);
        c->engine->ops->square(c->engine, c->reg, run);
        c->shifts[VALUE] = shift_after_squarings(c->shifts[VALUE], run, c->engine->modulus);
        c->iteration += run;
        count -= run;
    }
}

reading gerbicz_collect(const cursor *c, bool is_whole, test_state *state) {
    engine_report report = register_collect(c, VALUE, state->residues[VALUE]);
    if (is_whole)
        report = worse_report(report, register_collect(c, PRODUCT, state->residues[PRODUCT]));
    return (reading){.report = report};
}

/* Zeroed data stays zero, where even the equation holds. */
bool gerbicz_is_plausible(const test_state *state) {
    return mpz_sgn(state->residues[VALUE]) != 0 && mpz_sgn(state->residues[PRODUCT]) != 0 &&
           state->block <= MAX_BLOCK;
}

bool gerbicz_check(computation *s, const test_state *state, const test_state *start) {
    engine *e = s->engine;
    const modulus m = state->modulus;
    const uint32_t block = state->block;
    const unsigned reg = CURSOR_REGISTERS, product = reg + PRODUCT, moved = reg + 2;
    const uint32_t rest_of_block = (block - state->iteration % block) % block;
    computation_begin(s, "Gerbicz check", rest_of_block + block);
    cursor c = cursor_load(e, reg, state);
    computation_advance(s, &c, rest_of_block);

    const uint32_t moved_shift = shift_after_squarings(c.shifts[PRODUCT], block, m);
    e->ops->copy(e, moved, product);
    extend_product(&c);
    computation_square(s, moved, block);
    e->ops->load(e, reg, start->residues[VALUE]);
    e->ops->multiply(e, moved, reg);

    AUTO_INTEGER(left);
    AUTO_INTEGER(right);
    if (!computation_fetch(s, moved, left) || !computation_fetch(s, product, right)) return false;
    residue_shift(left, left, shift_of_product(c.shifts[PRODUCT], shift_undoing(moved_shift, m), m),
                  m);
    return mpz_sgn(left) != 0 && mpz_cmp(left, right) == 0;
}

uint32_t gerbicz_interval(const test_state *state) {
    const uint32_t halvings = SMALLER(state->history.errors[ERROR_CHECK], MOST_HALVINGS);
    return state->block * LARGER(state->block >> halvings, 1);
}

bool gerbicz_recover_value(computation *s, test_state *state) {
    engine *e = s->engine;
    computation_begin(s, "checking the imported checkpoint", state->block);
    e->ops->load(e, 0, state->residues[PRODUCT]);
    e->ops->copy(e, 1, 0);
    for (uint32_t i = 1; i < state->block && computation_square(s, 0, 1); i++)
        e->ops->multiply(e, 0, 1);
    if (!computation_fetch(s, 0, state->residues[VALUE])) return false;
    mpz_mul_ui(state->residues[VALUE], state->residues[VALUE], 3);
    residue_reduce(state->residues[VALUE], state->modulus);
    return true;
}
