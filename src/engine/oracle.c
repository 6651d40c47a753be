#include "engine/oracle.h"

#include "engine/batch.h"
#include "engine/gmp_engine.h"

/* The transform's length may leave no room for sums of full products, so one factor of each is
 * short. */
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
    e->ops->square_minus_two(e, 0, steps, shift_from_seed(seed, e->modulus));
    if (!like->only_squares) e->ops->multiply(e, 0, 1);
    if (like->factoring) exercise_factoring(e, steps, seed, answer);
    return engine_fetch(e, 0, answer);
}

static bool check_registers(engine *e, uint32_t steps, uint64_t seed, engine_report *report) {
    AUTO_INTEGER(answer);
    AUTO_INTEGER(expected);
    *report = exercise(e, e, steps, seed, answer);
    if (report->cause != ENGINE_FINE) return false;
    auto_engine *oracle = gmp_engine_open(&(engine_request){
        .problem = {.modulus = e->modulus, .slots = LEAST_SLOTS, .skips_check = true}});
    exercise(oracle, e, steps, seed, expected);
    return mpz_cmp(answer, expected) == 0;
}

/* Member m starts from the same two values as every other whose number leaves the same remainder
 * by `kinds`. */
static engine_report exercise_batch(engine *e, uint32_t kinds, uint32_t steps, uint64_t seed,
                                    integers values) {
    for (uint32_t slot = 0; slot < 2; slot++) {
        for (uint32_t m = 0; m < kinds; m++)
            residue_random(values.of + m, e->modulus, seed + 2 * m + slot);
        for (uint32_t m = kinds; m < e->members; m++) mpz_set(values.of + m, values.of + m - kinds);
        e->batch->load(e, slot, values.of);
    }
    for (uint32_t i = 0; i < steps; i++) {
        BATCH_COMPUTE(e, two_products(0, 0, 1, 1, 1, 1), two_products(1, 0, 0, -1, 0, 1),
                      twice_product(2, 1, 1), product_of(3, 0, 1));
        BATCH_COMPUTE(e, product_with_difference(0, 0, 2, 3));
    }
    return e->batch->fetch(e, 0, values.of);
}

/* GMP works out only a few members. Their count is odd, so that values which are a power of 2 apart
 * differ. */
static bool check_batch(engine *e, uint32_t steps, uint64_t seed, engine_report *report) {
    const uint32_t kinds = SMALLER(e->members, 3);
    auto_integers answers = integers_new(e->members), expected = integers_new(kinds);
    *report = exercise_batch(e, kinds, steps, seed, answers);
    if (report->cause != ENGINE_FINE) return false;
    auto_engine *oracle = gmp_engine_open(&(engine_request){
        .problem = {
            .modulus = e->modulus, .slots = LEAST_SLOTS, .members = kinds, .skips_check = true}});
    exercise_batch(oracle, kinds, steps, seed, expected);
    for (uint32_t m = 0; m < e->members; m++) {
        if (mpz_cmp(answers.of + m, m < kinds ? expected.of + m : answers.of + m - kinds) != 0)
            return false;
    }
    return true;
}

bool oracle_check(engine *e, uint32_t steps, uint64_t seed, engine_report *report, failure *why) {
    const bool agrees = (e->batch ? check_batch : check_registers)(e, steps, seed, report);
    return engine_report_check(e, *report, why) &&
           (agrees || fail_device(why, "its answer differs from GMP's"));
}
