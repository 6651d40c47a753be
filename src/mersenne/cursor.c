#include "mersenne/cursor.h"

#include <math.h>

bool sequence_start(test_state *state, const sequence *steps, modulus m, const assignment *job,
                    failure *why) {
    state->sequence = steps;
    state->modulus = m;
    state->iteration = state->rollbacks = state->block = 0;
    if (!steps->start(state, job, why)) return false;
    residue_reduce(state->residues[VALUE], m);
    state->start_tag = (uint32_t)residue_low_bits(state->residues[VALUE]);
    return true;
}

void register_load(cursor *c, unsigned index, const mpz_t value, uint32_t shift) {
    AUTO_INTEGER(shifted);
    if (shift && !residue_shift(shifted, value, shift, c->engine->modulus)) c->is_misloaded = true;
    c->engine->ops->load(c->engine, c->reg + index, shift ? shifted : value);
    c->shifts[index] = shift;
}

engine_report register_collect(const cursor *c, unsigned index, mpz_t value) {
    const modulus m = c->engine->modulus;
    const uint32_t shift = shift_undoing(c->shifts[index], m);
    engine_report report = c->engine->ops->collect(c->engine, index, value);
    if (report.cause == ENGINE_FINE &&
        (c->is_misloaded || (shift && !residue_shift(value, value, shift, m))))
        report.cause = ENGINE_WRONG_SUM;
    return report;
}

/* An error in the lowest limb cannot cross the next, unless that is all zeros or all ones. */
engine_report register_low_bits(const cursor *c, unsigned index, uint64_t *res64, bool *known) {
    const uint32_t p = c->engine->modulus.exponent, guard = WINDOW_BITS - 64;
    *known = false;
    if (p <= WINDOW_BITS || c->engine->modulus.is_plus_one)
        return (engine_report){.cause = ENGINE_FINE};
    AUTO_INTEGER(bits);
    const engine_report report =
        c->engine->ops->read_window(c->engine, index, (c->shifts[index] + p - guard) % p, bits);
    *known = mpz_getlimbn(bits, 1) != 0 && mpz_getlimbn(bits, 1) != GMP_NUMB_MAX;
    *res64 = mpz_getlimbn(bits, 2);
    return report;
}

engine_report worse_report(engine_report first, engine_report second) {
    if (first.cause != ENGINE_FINE) return first;
    return second.cause != ENGINE_FINE || second.roundoff > first.roundoff ? second : first;
}

cursor cursor_load(engine *e, unsigned reg, const test_state *state) {
    cursor c = {state->sequence, e, reg, state->block, state->iteration, {0}, false};
    c.sequence->load(&c, state);
    return c;
}

void cursor_advance(cursor *c, uint32_t count) { c->sequence->advance(c, count); }

void cursor_snapshot(const cursor *c, bool is_whole) {
    if (is_whole && c->sequence->before_snapshot) c->sequence->before_snapshot(c);
    for (unsigned i = 0; i < (is_whole ? c->sequence->registers : c->sequence->watched_registers);
         i++)
        c->engine->ops->snapshot(c->engine, i, c->reg + i);
}

reading cursor_collect(const cursor *c, bool is_whole, test_state *state) {
    state->iteration = c->iteration;
    state->shift = c->shifts[0];
    state->rollbacks = 0;
    return c->sequence->collect(c, is_whole, state);
}

reading cursor_low_bits(const cursor *c, uint64_t *res64, bool *known) {
    if (c->sequence->low_bits) return c->sequence->low_bits(c, res64, known);
    return (reading){.report = register_low_bits(c, 0, res64, known)};
}

/* It is the watched registers that are squared at every iteration. */
double cursor_iteration_seconds(const sequence *steps, const engine *e) {
    return fmax(steps->iteration_squarings, steps->watched_registers) * e->squaring_seconds;
}

uint32_t stretch_of(double iteration_seconds) {
    return (uint32_t)fmax(1, fmin(1e6, 0.1 / iteration_seconds));
}

/* To break off a run of squarings costs half of one, and the end of a block breaks it anyway. */
uint32_t cursor_stretch(const cursor *c) {
    const uint32_t stretch = stretch_of(cursor_iteration_seconds(c->sequence, c->engine));
    const uint32_t batch = c->sequence->batch;
    if (batch) return LARGER(stretch / batch, 1) * batch - c->iteration % batch;
    if (!c->block) return stretch;
    const uint32_t rest = (c->block - (c->iteration + stretch) % c->block) % c->block;
    return rest <= stretch / 2 ? stretch + rest : stretch;
}
