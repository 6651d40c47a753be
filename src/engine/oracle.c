#include "engine/oracle.h"

#include "base/task.h"
#include "engine/batch.h"
#include "engine/gmp_engine.h"

/* GMP works out only a few members of a batch. Their count is odd, so that values which are a power
 * of 2 apart differ. */
enum { MOST_KINDS = 3 };

struct oracle {
    task *task;
    modulus modulus;
    bool multiplies, factors;
    uint32_t kinds; /* of a batch's members; 0 for another engine */
    uint32_t steps;
    uint64_t seed;
    integers expected;
};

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

static engine_report exercise_registers(engine *e, const oracle *o, mpz_t answer) {
    for (unsigned reg = 0; reg < 2; reg++) {
        residue_random(answer, e->modulus, o->seed + reg);
        e->ops->load(e, reg, answer);
    }
    e->ops->square_minus_two(e, 0, o->steps, shift_from_seed(o->seed, e->modulus));
    if (o->multiplies) e->ops->multiply(e, 0, 1);
    if (o->factors) exercise_factoring(e, o->steps, o->seed, answer);
    return engine_fetch(e, 0, answer);
}

/* Member m starts from the same two values as every other whose number leaves the same remainder
 * by the count of kinds. */
static engine_report exercise_batch(engine *e, const oracle *o, mpz_ptr values) {
    for (uint32_t slot = 0; slot < 2; slot++) {
        for (uint32_t m = 0; m < o->kinds; m++)
            residue_random(values + m, e->modulus, o->seed + 2 * m + slot);
        for (uint32_t m = o->kinds; m < e->members; m++) mpz_set(values + m, values + m - o->kinds);
        e->batch->load(e, slot, values);
    }
    for (uint32_t i = 0; i < o->steps; i++) {
        BATCH_COMPUTE(e, two_products(0, 0, 1, 1, 1, 1), two_products(1, 0, 0, -1, 0, 1),
                      twice_product(2, 1, 1), product_of(3, 0, 1));
        BATCH_COMPUTE(e, product_with_difference(0, 0, 2, 3));
    }
    return e->batch->fetch(e, 0, values);
}

static engine_report exercise(engine *e, const oracle *o, integers answers) {
    return (o->kinds ? exercise_batch : exercise_registers)(e, o, answers.of);
}

static void compute(void *data) {
    oracle *o = data;
    auto_engine *gmp = gmp_engine_open(&(engine_request){
        .problem = {o->modulus, .slots = LEAST_SLOTS, .members = o->kinds, .skips_check = true}});
    exercise(gmp, o, o->expected);
}

static void dispose(void *data) {
    oracle *o = data;
    integers_free(&o->expected);
    free(o);
}

oracle *oracle_start(const engine *e, uint32_t steps, uint64_t seed) {
    const uint32_t kinds = SMALLER(e->members, MOST_KINDS);
    oracle *o = allocate(1, sizeof *o);
    *o = (oracle){.modulus = e->modulus,
                  .multiplies = !e->only_squares,
                  .factors = e->factoring != NULL,
                  .kinds = kinds,
                  .steps = steps,
                  .seed = seed,
                  .expected = integers_new(LARGER(kinds, 1))};
    o->task = task_start(compute, o);
    return o;
}

bool oracle_check(oracle *o, engine *e, engine_report *report, failure *why) {
    auto_integers answers = integers_new(LARGER(e->members, 1));
    *report = exercise(e, o, answers);
    if (!engine_report_check(e, *report, why)) {
        oracle_discard(o);
        return false;
    }
    must_have(task_join(o->task, why) ? o : NULL);
    bool agrees = true;
    for (size_t m = 0; agrees && m < answers.count; m++)
        agrees = mpz_cmp(answers.of + m, o->expected.of + m % o->expected.count) == 0;
    dispose(o);
    return agrees || fail_device(why, "its answer differs from GMP's");
}

void oracle_discard(oracle *o) {
    if (o) task_abandon(o->task, dispose);
}
