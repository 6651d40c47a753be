#include "engine/oracle.h"

#include "engine/factoring.h"
#include "engine/gmp_engine.h"
#include "engine/modulus.h"

/* The length may have no room for sums, so one factor of each product is short. */
static void exercise_factoring(engine *e, uint32_t steps, uint64_t seed, mpz_t scratch) {
    const factoring_ops *ops = e->factoring;
    mpz_set_ui(scratch, (uint32_t)seed % (1u << steps) | 1);
    ops->square_and_triple(e, 0, steps, scratch);
    for (uint32_t slot = 0; slot < 2; slot++) {
        mpz_set(scratch, MPZ_OF(0x9e3779b97f4a7c15u * (seed + slot)));
        e->ops->load(e, 1, scratch);
        ops->store(e, slot, 1);
    }
    ops->multiply_by_stored(e, 0, 0, 1, 2);
    ops->store(e, 3, 0);
    ops->convolve(e,
                  &(convolution){(uint32_t[]){0, 1}, (uint32_t[]){2, 3, 3}, (uint32_t[]){2}, 1, 1});
    ops->recall(e, 0, 2);
}

static engine_report exercise(engine *e, const engine *like, uint32_t steps, uint64_t seed,
                              mpz_t answer) {
    for (unsigned reg = 0; reg < 2; reg++) {
        residue_random(answer, e->modulus, seed + reg);
        e->ops->load(e, reg, answer);
    }
    e->ops->square_minus_two(e, 0, steps, (uint32_t)(seed % e->modulus.exponent));
    if (!like->only_squares) e->ops->multiply(e, 0, 1);
    if (like->factoring) exercise_factoring(e, steps, seed, answer);
    return engine_fetch(e, 0, answer);
}

bool oracle_check(engine *e, uint32_t steps, uint64_t seed, engine_report *report, failure *why) {
    AUTO_INTEGER(answer);
    AUTO_INTEGER(expected);
    *report = exercise(e, e, steps, seed, answer);
    if (!engine_report_check(e, *report, why)) return false;
    engine *oracle = gmp_engine_open(&(engine_request){
        .problem = {.modulus = e->modulus, .slots = LEAST_SLOTS, .skips_check = true}});
    exercise(oracle, e, steps, seed, expected);
    engine_close(oracle);
    return mpz_cmp(answer, expected) == 0 || fail_device(why, "its answer differs from GMP's");
}
