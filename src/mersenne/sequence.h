/* A sequence of squarings: how it starts, advances, is checked and is saved. The driver in run/
 * does the stopping, saving, recovery and progress for all of them. A job (job/job.h) may run one
 * sequence, several or none. */
#pragma once

#include "engine/engine.h"

/* Where a sequence stands: all that a checkpoint holds, and nothing that depends on an engine. */

/* Checkpoints store the counts in this order, so a new one goes last. */
typedef enum {
    ERROR_ROUNDOFF,
    ERROR_REPEATED_ROUNDOFF, /* those that came again on retry, and so were no hardware fault */
    ERROR_ZERO,
    ERROR_INVALID_DATA,
    ERROR_TRANSFER,
    ERROR_CHECK,        /* Jacobi or Gerbicz */
    ERROR_DISAGREEMENT, /* of two runs side by side */
    ERROR_WRONG_SUM,    /* the exact check of each product */
    ERROR_KINDS,
} error_kind;

/* What stays with a job when its residues are rolled back. */
typedef struct {
    uint32_t errors[ERROR_KINDS];
    uint32_t least_length;
    uint32_t proof_power;
    double seconds;
} test_history;

/* The first residue is the value of the sequence, which says how many it has, and what the others
 * mean. */
enum { VALUE, MAX_RESIDUES = 4 };

typedef struct sequence sequence;

typedef struct {
    const sequence *sequence;
    modulus modulus;
    uint32_t last_iteration;
    uint32_t start_tag; /* the low bits of the first value, which tell one Cert from another */
    uint32_t block;     /* Gerbicz's L, or 0 */

    uint32_t iteration;
    uint32_t shift;     /* at this iteration; the residues are unshifted */
    uint32_t rollbacks; /* how often a failed check has led back to this very state */
    test_history history;
    mpz_t residues[MAX_RESIDUES];
} test_state;

void state_init(test_state *state);
void state_clear(test_state *state);
#define AUTO_STATE(name)                                                                           \
    RELEASED_BY(state_clear) test_state name;                                                      \
    state_init(&(name))
void state_copy(test_state *to, const test_state *from);

void history_add(test_history *total, const test_history *part); /* its errors and its time */
uint32_t history_error_count(const test_history *history);

/* What the last value of a sequence says. */
typedef struct {
    bool is_prime; /* for PRP probably so, and of the cofactor if there are known factors */
    uint64_t res64;
    char res2048[513];
    uint64_t res35m1, res36m1; /* modulo 2^35 - 1 and 2^36 - 1, as Selfridge and Hurwitz gave it */
    label digest;              /* of what it has made for others to check, if anything */
} verdict;

/* Sets the parts of the residue that are reported. */
void verdict_quote(verdict *v, const mpz_t residue);

/* As in M( 11 )C, 0x00000000000006c8: what follows the bracket. */
label verdict_text(const verdict *v);

typedef struct assignment assignment; /* job/job.h; the driver only hands it on */

/* The driver's own types, which it hands to a sequence's functions. */
typedef struct cursor cursor;
typedef struct computation computation;
typedef struct runner runner;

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

/* A function that a sequence does not need is NULL. */
struct sequence {
    const char *name; /* for people */
    void *stage;      /* its data, if it is made for one run as a part of a larger job */

    /* Starting. `start` sets the residues, the last iteration and the block. */
    bool (*start)(test_state *state, const assignment *job, failure *why);
    step (*import)(runner *r); /* another program's checkpoint, if we have none */
    bool (*prepare)(runner *r, bool is_new);

    /* Advancing (cursor.h). A snapshot that is not whole has only the watched registers. */
    unsigned registers, watched_registers;
    unsigned engine_registers; /* with those that checks and proofs need */
    bool only_squares;
    double iteration_squarings; /* what an iteration costs, if not one for each watched register */
    uint32_t batch;             /* so many iterations at once cost far less than one by one */
    bool (*build_tables)(computation *work, const test_state *state); /* for a verified state */
    void (*before_snapshot)(const cursor *c);                         /* one that is whole */
    bool (*is_superfluous)(const sequence *steps);                    /* then the run makes way */
    void (*load)(cursor *c, const test_state *state);
    void (*advance)(cursor *c, uint32_t count);
    reading (*collect)(const cursor *c, bool is_whole, test_state *state);
    reading (*low_bits)(const cursor *c, uint64_t *res64, bool *known);

    /* Checking. The host's check runs in the background every so often, and may pass by chance. The
     * device's comes at each multiple of its interval. A sequence has one or the other. */
    bool (*is_plausible)(const test_state *state); /* false for what no sound run reaches */
    const char *check_name;
    bool (*check_on_host)(const test_state *state);
    bool (*check_on_device)(computation *work, const test_state *state, const test_state *start);
    uint32_t (*check_interval)(const test_state *state);
    bool skips_exact_check; /* of each product, since its own check covers them all */

    /* Saving (docs/formats.md). */
    uint32_t stored_number;
    size_t residue_count;

    /* Reporting. `conclude` starts from the last state, which has passed its check. */
    step (*conclude)(runner *r, verdict *v);
    label (*progress_fields)(const test_state *state); /* for AutoPrimeNet */
};
