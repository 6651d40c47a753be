#include "support.h"

#include "base/host.h"
#include "engine/batch.h"
#include "engine/gmp_engine.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The generator of mrand48, which not every system has. */
static uint32_t random_half(void) {
    static uint64_t state;
    static bool is_seeded;
    if (!is_seeded) {
        const char *given = getenv("CLLUCAS_TEST_SEED");
        const uint64_t seed = given ? strtoull(given, NULL, 10) : 1;
        printf("repeat with CLLUCAS_TEST_SEED=%" PRIu64 "\n", seed);
        state = seed << 16 | 0x330e;
        is_seeded = true;
    }
    state = state * 0x5deece66d + 11;
    return (uint32_t)(state >> 16);
}

uint64_t random_bits(void) {
    const uint64_t high = random_half();
    return high << 32 | random_half();
}

uint32_t random_below(uint32_t limit) { return (uint32_t)(random_bits() % limit); }

bool is_thorough(void) { return getenv("CLLUCAS_TEST_THOROUGH") != NULL; }

bool is_brief(void) { return getenv("CLLUCAS_TEST_BRIEF") != NULL; }

int share_of(int trials) { return is_brief() ? DIVIDE_UP(trials, 20) : trials; }

/* Thousands of runs would spend their time waiting for the disk; the program's tests do sync. */
int fsync(int fd) { return fd >= 0 ? 0 : -1; }

static path scratch;

int enter_scratch_folder(void **state) {
    const char *folder = getenv("TMPDIR");
    failure why;
    scratch = path_of("%s/cllucas-test-%016" PRIx64, folder ? folder : "/tmp", host_random());
    return folder_create(scratch.text, &why) && folder_enter(scratch.text, &why) ? 0 : -1;
}

int leave_scratch_folder(void **state) {
    failure why;
    return folder_enter("/", &why) && folder_remove_all(scratch.text, &why) ? 0 : -1;
}

void value_by_definition(mpz_t value, const job_kind *kind, uint32_t p, uint32_t count) {
    mpz_t modulus;
    mpz_init(modulus);
    mpz_ui_pow_ui(modulus, 2, p);
    mpz_sub_ui(modulus, modulus, 1);
    mpz_set_ui(value, kind == &LL_JOB ? 4 : 3);
    for (uint32_t i = 0; i < count; i++) {
        mpz_mul(value, value, value);
        mpz_sub_ui(value, value, kind == &LL_JOB ? 2 : 0);
        mpz_mod(value, value, modulus);
    }
    mpz_clear(modulus);
}

enum { REGISTERS = 3 };

void assert_same(engine *const pair[2], unsigned reg) {
    mpz_t values[2];
    for (int i = 0; i < 2; i++) {
        mpz_init(values[i]);
        assert_int_equal(engine_fetch(pair[i], reg, values[i]).cause, ENGINE_FINE);
    }
    assert_true(mpz_cmp(values[0], values[1]) == 0);
    mpz_clears(values[0], values[1], NULL);
}

void close_for_next(engine *e) {
    e->has_served_well = true;
    engine_close(e);
}

void close_pair(engine *const pair[2]) {
    for (int i = 0; i < 2; i++) close_for_next(pair[i]);
}

void run_random_operations(engine *e, int count) {
    engine *const pair[] = {e, gmp_engine_open(&(engine_request){.problem.modulus = e->modulus})};
    mpz_t value;
    mpz_init(value);
    for (int step = -REGISTERS; step < count; step++) {
        const unsigned reg = step < 0 ? (unsigned)(-step - 1) : random_below(REGISTERS),
                       other = random_below(REGISTERS);
        const uint32_t operation = step < 0 ? 0 : random_below(6), times = random_below(6),
                       shift = shift_from_seed(random_bits(), e->modulus);
        residue_random(value, e->modulus, random_bits());
        for (int i = 0; i < 2; i++) {
            const engine_ops *ops = pair[i]->ops;
            if (operation == 0) ops->load(pair[i], reg, value);
            if (operation == 1) ops->copy(pair[i], reg, other);
            if (operation == 2) ops->multiply(pair[i], reg, other);
            if (operation == 3) ops->square(pair[i], reg, times);
            if (operation > 3) ops->square_minus_two(pair[i], reg, times, shift);
        }
        assert_same(pair, reg);
    }
    mpz_clear(value);
    close_pair(pair);
}

static formula random_formula(uint32_t to) {
    uint32_t of[4];
    for (size_t i = 0; i < COUNT_OF(of); i++) of[i] = random_below(BATCH_SLOTS);
    const uint32_t other = (of[1] + 1 + random_below(BATCH_SLOTS - 1)) % BATCH_SLOTS;
    switch (random_below(4)) {
    case 0: return product_of(to, of[0], of[1]);
    case 1: return twice_product(to, of[0], of[1]);
    case 2: return product_with_difference(to, of[0], of[1], other);
    default: return two_products(to, of[0], of[1], random_below(2) ? 1 : -1, of[2], of[3]);
    }
}

static void load_random_values(engine *const pair[2], uint32_t slot) {
    auto_integers values = integers_new(pair[0]->members);
    for (size_t m = 0; m < values.count; m++)
        residue_random(values.of + m, pair[0]->modulus, random_bits());
    for (int i = 0; i < 2; i++) pair[i]->batch->load(pair[i], slot, values.of);
}

static void assert_same_slot(engine *const pair[2], uint32_t slot) {
    auto_integers found = integers_new(pair[0]->members), expected = integers_new(found.count);
    assert_int_equal(pair[0]->batch->fetch(pair[0], slot, found.of).cause, ENGINE_FINE);
    assert_int_equal(pair[1]->batch->fetch(pair[1], slot, expected.of).cause, ENGINE_FINE);
    for (size_t m = 0; m < found.count; m++)
        assert_true(mpz_cmp(found.of + m, expected.of + m) == 0);
}

void run_random_formulas(engine *e, int count) {
    engine *const pair[] = {
        e, gmp_engine_open(&(engine_request){
               .problem = {.modulus = e->modulus, .slots = BATCH_SLOTS, .members = e->members}})};
    for (uint32_t slot = 0; slot < BATCH_SLOTS; slot++) load_random_values(pair, slot);
    while (count-- > 0) {
        formula step[MOST_FORMULAS];
        const uint32_t size = 1 + random_below(MOST_FORMULAS), first = random_below(BATCH_SLOTS);
        for (uint32_t k = 0; k < size; k++) step[k] = random_formula((first + k) % BATCH_SLOTS);
        for (int i = 0; i < 2; i++) pair[i]->batch->compute(pair[i], step, size);
        if (random_below(4) == 0) load_random_values(pair, random_below(BATCH_SLOTS));
        if (random_below(6) == 0) assert_same_slot(pair, random_below(BATCH_SLOTS));
    }
    for (uint32_t slot = 0; slot < BATCH_SLOTS; slot++) assert_same_slot(pair, slot);
    close_pair(pair);
}
