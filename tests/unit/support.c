#include "support.h"

#include "base/host.h"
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

int share_of(int trials) { return is_brief() ? trials / 20 : trials; }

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

void run_random_operations(engine *e, int count) {
    const uint32_t p = e->modulus.exponent;
    engine *const pair[] = {e, gmp_engine_open(&(engine_request){.problem.modulus.exponent = p})};
    mpz_t value;
    mpz_init(value);
    for (int step = -REGISTERS; step < count; step++) {
        const unsigned reg = step < 0 ? (unsigned)(-step - 1) : random_below(REGISTERS),
                       other = random_below(REGISTERS);
        const uint32_t operation = step < 0 ? 0 : random_below(6), times = random_below(6),
                       shift = random_below(p);
        residue_random(value, (modulus){p}, random_bits());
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
    engine_close(pair[0]);
    engine_close(pair[1]);
}
