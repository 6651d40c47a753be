#include "jobs/pminus1/stage1.h"

#include "engine/factoring.h"
#include "factoring/primes.h"
#include "mersenne/factors.h"
#include "mersenne/run/runner.h"

enum { CHECKED_BLOCKS = 200, MOST_HALVINGS = 5 };

/* Slot k holds b^(2k + 1), so one product serves up to three bits. */
enum { WINDOW = 3 };
static const double EXTENDING_SQUARINGS = 1.5; /* for a bit */

bool stage1_should_extend(uint64_t from, uint64_t b1) {
    return EXTENDING_SQUARINGS * (double)(b1 - from) < (double)b1;
}

/* Takes `count` bits from `lowest` up, without touching the rest of the number, which may be
 * long. */
static void take_bits(mpz_t bits, const mpz_t from, uint64_t lowest, uint32_t count) {
    const size_t size = mpz_size(from), first = SMALLER(lowest / GMP_NUMB_BITS, size);
    mpz_t part;
    mpz_roinit_n(part, mpz_limbs_read(from) + first,
                 (mp_size_t)SMALLER(size - first, count / GMP_NUMB_BITS + 2));
    mpz_fdiv_q_2exp(bits, part, lowest % GMP_NUMB_BITS);
    mpz_fdiv_r_2exp(bits, bits, count);
}

static void raise_by_windows(engine *e, unsigned reg, const mpz_t bits, uint32_t count) {
    for (uint32_t top = count, done = count; done > 0;) {
        while (top > 0 && !mpz_tstbit(bits, top - 1)) top--;
        uint32_t bottom = top - SMALLER(top, WINDOW), odd = 0;
        while (bottom < top && !mpz_tstbit(bits, bottom)) bottom++;
        while (top > bottom) odd = 2 * odd + (uint32_t)mpz_tstbit(bits, --top);
        e->ops->square(e, reg, done - bottom);
        if (odd) e->factoring->multiply_by_stored(e, reg, odd / 2, NO_SLOT, NO_SLOT);
        done = bottom;
    }
}

/* reg = reg^(2^count) b^c, where c is so many bits of `source` from `lowest` up. */
static void raise(const cursor *c, unsigned reg, const mpz_t source, uint32_t lowest,
                  uint32_t count) {
    const stage1 *s = c->sequence->stage;
    AUTO_INTEGER(bits);
    take_bits(bits, source, lowest, count);
    if (s->extends) {
        raise_by_windows(c->engine, reg, bits, count);
    } else {
        c->engine->factoring->square_and_triple(c->engine, reg, count, bits);
    }
}

/* E is padded with zeros at the top, to a whole number of blocks. */
static uint32_t padded_bits(const stage1 *s, uint32_t block) {
    return DIVIDE_UP((uint32_t)mpz_sizeinbase(s->exponent, 2), block) * block;
}

static bool start(test_state *state, const assignment *job, failure *why) {
    (void)job, (void)why;
    const stage1 *s = state->sequence->stage;
    mpz_set_ui(state->residues[VALUE], 1);
    gerbicz_start(state, padded_bits(s, 1));
    state->last_iteration = padded_bits(s, state->block);
    return true;
}

static void store_odd_powers(engine *e, unsigned reg, const mpz_t base) {
    e->ops->load(e, reg, base);
    e->ops->copy(e, reg + 1, reg);
    e->ops->square(e, reg + 1, 1);
    for (uint32_t slot = 0; slot < STAGE1_SLOTS; slot++) {
        e->factoring->store(e, slot, reg);
        e->ops->multiply(e, reg, reg + 1);
    }
}

/* Each check makes the powers afresh, so it does not share their faults with the run. */
static void load(cursor *c, const test_state *state) {
    const stage1 *s = c->sequence->stage;
    if (s->extends) store_odd_powers(c->engine, c->reg, s->value);
    gerbicz_load(c, state);
}

static void advance(cursor *c, uint32_t count) {
    const stage1 *s = c->sequence->stage;
    while (count > 0) {
        const uint32_t run = SMALLER(count, c->block - c->iteration % c->block);
        if (c->iteration % c->block == 0)
            c->engine->ops->multiply(c->engine, c->reg + PRODUCT, c->reg);
        c->iteration += run;
        count -= run;
        raise(c, c->reg, s->exponent, padded_bits(s, c->block) - c->iteration, run);
    }
}

static void sum_blocks(stage1 *s, uint32_t block, uint32_t count) {
    if (s->summed_blocks > count) {
        mpz_set_ui(s->sum, 0);
        s->summed_blocks = 0;
    }
    AUTO_INTEGER(bits);
    while (s->summed_blocks < count) {
        take_bits(bits, s->exponent, padded_bits(s, block) - ++s->summed_blocks * block, block);
        mpz_add(s->sum, s->sum, bits);
    }
}

/* Takes in the bits of C from `top` - 1 down to `bottom`. */
static void raise_by_sum(computation *work, const cursor *c, unsigned reg, uint32_t top,
                         uint32_t bottom) {
    const stage1 *s = c->sequence->stage;
    for (uint32_t count = 0; computation_step(work, count) && top > bottom; top -= count) {
        count = SMALLER(top - bottom, stretch_of(c->engine->squaring_seconds));
        raise(c, reg, s->sum, top - count, count);
    }
}

/* d^(2^L) b^C = (d b^(C >> L))^(2^L) b^(C mod 2^L), which is one more block of the same kind. */
static bool check(computation *work, const test_state *state, const test_state *first) {
    stage1 *s = state->sequence->stage;
    engine *e = work->engine;
    const uint32_t block = state->block, blocks = DIVIDE_UP(state->iteration, block);
    const unsigned reg = CURSOR_REGISTERS, product = reg + PRODUCT, moved = reg + 2;
    computation_begin(work, state->sequence->check_name, (blocks + 1) * block - state->iteration);
    cursor c = cursor_load(e, reg, state);
    computation_advance(work, &c, blocks * block - state->iteration);

    sum_blocks(s, block, blocks);
    e->ops->load(e, moved, first->residues[VALUE]);
    raise_by_sum(work, &c, moved, (uint32_t)mpz_sizeinbase(s->sum, 2), block);
    e->ops->multiply(e, moved, product);
    raise_by_sum(work, &c, moved, block, 0);
    e->ops->multiply(e, product, reg);

    AUTO_INTEGER(left);
    AUTO_INTEGER(right);
    return computation_fetch(work, product, left) && computation_fetch(work, moved, right) &&
           mpz_sgn(left) != 0 && mpz_cmp(left, right) == 0;
}

static uint32_t check_interval(const test_state *state) {
    return state->block *
           (CHECKED_BLOCKS >> SMALLER(state->history.errors[ERROR_CHECK], MOST_HALVINGS));
}

static step conclude(runner *r, verdict *v) {
    (void)v;
    const stage1 *s = r->good.sequence->stage;
    mpz_set(s->value, r->good.residues[VALUE]);
    return STEP_DONE;
}

bool stage1_open(stage1 *s, modulus m, uint64_t from, uint64_t b1, mpz_t value, failure *why) {
    *s = (stage1){.sequence = {.name = "P-1 stage 1",
                               .stage = s,
                               .start = start,
                               .registers = 2,
                               .watched_registers = 1,
                               .engine_registers = STAGE1_REGISTERS,
                               .iteration_squarings = from ? EXTENDING_SQUARINGS : 1,
                               .load = load,
                               .advance = advance,
                               .collect = gerbicz_collect,
                               .is_plausible = gerbicz_is_plausible,
                               .check_name = "Gerbicz-Li check",
                               .check_on_device = check,
                               .check_interval = check_interval,
                               .skips_exact_check = true,
                               .stored_number = 3,
                               .residue_count = GERBICZ_RESIDUES,
                               .conclude = conclude},
                  .value = value,
                  .extends = from != 0};
    mpz_inits(s->exponent, s->sum, NULL);
    return smooth_exponent(s->exponent, factors_known_part(m), from, b1, why);
}

void stage1_close(stage1 *s) { mpz_clears(s->exponent, s->sum, NULL); }
