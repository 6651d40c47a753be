/* The GMP engine with one planned fault, and whole tests run on it. */
#pragma once

#include "support.h"

#include "jobs/pminus1/pminus1.h"

typedef enum {
    AT_SQUARING,
    AT_MULTIPLY,
    AT_LOAD,
    AT_COLLECT,
    AT_STORE,
    AT_CHIRP,
    PLACES
} fault_place;

typedef enum {
    FLIP_BIT,
    ZERO,
    ROTATE, /* the same as a corrupt shift */
    REPORT, /* flips a bit, and the engine notices: see `cause` */
} fault_effect;

typedef struct {
    fault_place place;
    fault_effect effect;
    engine_cause cause;
    uint32_t at;     /* strikes at this operation of its place, counted from 1 */
    uint32_t period; /* and, unless this is 0, so often ever after */
    bool cured_by_length;
    engine_kind other_kind;       /* that the engine offers */
    const failure *other_failure; /* why it cannot be opened, or NULL */
    bool is_erratic;              /* no two reports have the same fingerprint */

    /* What happened. */
    uint32_t counts[PLACES], strikes, openings, slow_openings;
    engine_request last_request;
} fault_plan;

extern fault_plan planned;

extern assignment given;    /* a test's terms and factors */
extern pminus1_input asked; /* of P-1, all but the exponent */

run_options faulty_options(void);

/* Runs from whatever checkpoints are in the current folder, and clears them after a result. */
run_outcome run_faulty(const job_kind *kind, uint32_t p, const run_options *options,
                       test_result *result, failure *why);

/* A whole P-1 with what is `given`, likewise. It must reach its result. */
typedef struct {
    char factors[MAX_LINE_BYTES];
    test_history history;
} found_factors;

found_factors finish_pminus1(uint32_t p, run_options options, stage2_method method);

/* The same for a run that must reach its result. */
test_result finish(const job_kind *kind, uint32_t p, run_options options);
