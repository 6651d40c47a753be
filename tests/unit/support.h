/* What the unit tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>
#undef fail /* these two are names of ours */
#undef run_test

#include "base/memory.h"
#include "jobs/cert/cert.h"
#include "jobs/ll/ll.h"
#include "jobs/pminus1/job.h"
#include "jobs/prp/prp.h"

#define assert_succeeds(call, why)                                                                 \
    do {                                                                                           \
        if (call) break;                                                                           \
        assert_string_equal((why).text, "no failure");                                             \
        abort();                                                                                   \
    } while (0)

#define assert_mentions(text, part) assert_string_equal(strstr(text, part) ? (part) : (text), part)

/* The seed is printed on first use; CLLUCAS_TEST_SEED sets another. */
uint64_t random_bits(void);
uint32_t random_below(uint32_t limit);

/* For the long forms of the tests that have one: see scripts/soak. */
bool is_thorough(void);
bool is_brief(void);      /* with CLLUCAS_TEST_BRIEF: under Wine and the sanitizers */
int share_of(int trials); /* fewer when brief */

/* Set-up and tear-down of an empty current folder. */
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);
#define IN_SCRATCH_FOLDER(test)                                                                    \
    cmocka_unit_test_setup_teardown(test, enter_scratch_folder, leave_scratch_folder)

/* The value after `count` iterations, straight from the definition. */
void value_by_definition(mpz_t value, const job_kind *kind, uint32_t p, uint32_t count);

void assert_same(engine *const pair[2], unsigned reg);

/* Leaves the engine's context to the next one, since PoCL takes a second to load its library into
 * each new context that builds a program. */
void close_for_next(engine *e);
void close_pair(engine *const pair[2]);

/* Runs `count` random operations on the engine and on GMP, which must agree, and closes the engine.
 * They are odd and even runs, on alternating registers, with loads between them as in a rollback.
 */
void run_random_operations(engine *e, int count);

/* The same for a batch with BATCH_SLOTS slots, with every kind of formula. */
enum { BATCH_SLOTS = 7 };
void run_random_formulas(engine *e, int count);
