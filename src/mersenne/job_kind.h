/* A kind of job: how it starts, advances, is checked, is saved and is reported. Each is one file in
 * jobs/. The driver in run/ does the stopping, saving, recovery and progress for all of them. */
#ifndef CLLUCAS_MERSENNE_JOB_KIND_H
#define CLLUCAS_MERSENNE_JOB_KIND_H

#include "base/json_file.h"
#include "engine/engine.h"
#include "mersenne/state.h"
#include "mersenne/verdict.h"

/* The driver's, which a job is handed. */
typedef struct cursor cursor;
typedef struct computation computation;
typedef struct runner runner;

/* What is asked of P-1. A figure that is 0 is chosen, or estimated. */
typedef struct {
    uint64_t b1, b2;   /* a B2 up to B1 means no stage 2 */
    uint64_t b2_start; /* the primes below it were tried earlier */
    double factored_bits, tests_saved;
} factoring_request;

/* What a line of the queue says besides the kind. */
typedef struct {
    uint32_t exponent;
    uint32_t squarings; /* of a Cert */
    residue_type residue_type;
    const char *factors; /* or NULL */
    factoring_request factoring;
} job_input;

typedef struct {
    engine_report report;
    bool is_disputed; /* two runs that should agree do not */
} reading;

/* How a phase of a run ended. */
typedef enum {
    STEP_DONE,
    STEP_RETRY, /* go on from the last good state, on a new engine */
    STEP_STOPPED,
    STEP_MADE_WAY,
    STEP_FAILED, /* see the runner's `why` */
} step;

/* A function that a kind does not need is NULL. */
struct job_kind {
    const char *name; /* for people */
    void *stage;      /* of a kind that is made for one run, as a part of a larger job: its data */

    /* Starting. `start` sets the residues, the last iteration and the block. */
    bool (*start)(test_state *state, const job_input *input, failure *why);
    path (*input_file)(uint32_t exponent); /* that it waits for, and that goes with its result */
    step (*import)(runner *r);             /* another program's checkpoint, if we have none */
    bool (*prepare)(runner *r, bool is_new);
    bool is_urgent; /* other jobs make way for it */
    bool has_proof, takes_factors;
    bool tests_primality; /* so that a factor makes it needless */

    /* Advancing (cursor.h). A snapshot that is not whole has only the watched registers. */
    unsigned registers, watched_registers;
    unsigned engine_registers; /* with those that checks and proofs need */
    bool only_squares;
    double iteration_squarings; /* what an iteration costs, if not one for each watched register */
    uint32_t batch;             /* so many iterations at once cost far less than one by one */
    bool (*build_tables)(computation *work, const test_state *state); /* for a verified state */
    void (*before_snapshot)(const cursor *c);                         /* one that is whole */
    bool (*is_superfluous)(const job_kind *kind);                     /* then the run makes way */
    void (*load)(cursor *c, const test_state *state);
    void (*advance)(cursor *c, uint32_t count);
    reading (*collect)(const cursor *c, bool is_whole, test_state *state);
    reading (*low_bits)(const cursor *c, uint64_t *res64, bool *known);

    /* Checking. The host's check runs in the background every so often, and may pass by chance. The
     * device's comes at each multiple of its interval. A kind has one or the other. */
    bool (*is_plausible)(const test_state *state); /* false for what no sound run reaches */
    const char *check_name;
    bool (*check_on_host)(const test_state *state);
    bool (*check_on_device)(computation *work, const test_state *state, const test_state *start);
    uint32_t (*check_interval)(const test_state *state);
    bool skips_exact_check; /* of each product, since its own check covers them all */

    /* Saving (docs/formats.md). */
    const char *file_prefix;
    uint32_t stored_number;
    size_t residue_count;

    /* Reporting. `conclude` starts from the last state, which has passed its check. */
    step (*conclude)(runner *r, verdict *v);
    const char *worktype; /* in its results */
    void (*put_answer)(json_t *result, const job_input *input, const verdict *v);
    label (*announce)(const job_input *input, const verdict *v);
    const char *check_key;                             /* among a result's errors */
    unsigned check_error_bit;                          /* in its error code */
    label (*progress_fields)(const test_state *state); /* for AutoPrimeNet */
};

#endif
