/* A job, as the queue sees it: its line, its identity, running it, its result and its files. Each
 * kind is a folder of src/jobs, with a row in kinds.c there. */
#pragma once

#include "base/json_file.h"
#include "mersenne/exponent.h"
#include "mersenne/run/run.h"

enum { ASSIGNMENT_ID_DIGITS = 32, MAX_LINE_BYTES = 8000, MOST_TERMS = 5 };

/* One job, as a line of a queue or the command line gives it. */
struct assignment {
    const job_kind *kind;
    modulus modulus;
    uint64_t terms[MOST_TERMS]; /* whatever else decides its answer; the kind names them */
    uint32_t least_length;      /* or 0 */
    double factored_bits;       /* how far trial factoring has gone; 0 if the line does not say */
    double tests_saved;         /* by a factor; likewise */

    /* What the line says of the kind's prior job. */
    struct {
        bool is_due;
        uint32_t field_offset, field_size; /* of the field that says so */
        const char *done_text;             /* for that field, afterwards */
        uint64_t terms[MOST_TERMS];
        bool has_bad_terms; /* which need not keep the job itself from running */
    } prior;

    char id[ASSIGNMENT_ID_DIGITS + 1]; /* in upper case; empty if there is none */
    char factors[MAX_LINE_BYTES];      /* known ones, between commas; empty if there are none */
};

/* The user's choices that only some kinds heed. */
typedef struct {
    uint64_t memory_limit; /* on the device, in bytes; or 0 */
    unsigned stage2_method;
    bool keeps_stage1;
    const char *export_file; /* for the results of stage 1; or NULL */
    bool factors_first;      /* before a test whose line asks for that */
    bool runs_twin;          /* two runs side by side, as a check */
} job_options;

/* What a job is run with. */
typedef struct {
    const claim *claim;
    const assignment *job;
    const run_options *run;
    const job_options *options;
    const run_observer *observer;
    const char *results_file;
    const claim *main_claim; /* if it runs as the prior job of another; otherwise NULL */
} job_context;

typedef struct {
    json_t *answer;  /* the results file's line, as far as it is particular to the job */
    json_t *notes;   /* for the kind's `publish` and `remove_files`; they outlast a kill */
    label summary;   /* what follows M( p ) in the line for people */
    label shortfall; /* what the user must hear of besides, if anything */
    label remark;    /* on that, for the end of the line for people */
    uint32_t length; /* of its transform, or 0 */
} job_result;

/* A job whose work on the device is over, while the host's goes on in other threads. */
typedef struct pending_job {
    progress shown;
    bool (*is_decided)(const struct pending_job *self);
    bool (*finish)(const struct pending_job *self, job_result *result, failure *why);
    void (*discard)(struct pending_job *self); /* never waits */
} pending_job;

typedef struct line_fields line_fields; /* job/fields.h */

typedef struct {
    const char *keyword; /* before the = */
    bool (*read)(line_fields fields, assignment *job, failure *why);
    double tests_saved; /* where the line does not say */
} line_form;

/* A pointer that a kind does not need is NULL. */
struct job_kind {
    const char *name; /* for people */

    /* Its line and its identity. */
    const line_form *forms; /* the last has no keyword */
    const char *term_names[MOST_TERMS];
    bool takes_factors;
    exponent_rule exponents;

    /* Running it. */
    bool is_urgent;        /* other jobs make way for it */
    bool seeks_factors;    /* its result's status is F if it finds one */
    bool has_no_engine;    /* so no length or plan need suit it */
    const job_kind *prior; /* which may have to run first, and whose factor makes this needless */
    const sequence *sequence;      /* if it is one alone */
    path (*input_file)(modulus m); /* that it waits for */
    bool (*check)(const assignment *job, const run_options *run, failure *why); /* beforehand */
    uint32_t (*squarings)(const assignment *job); /* an estimate; by default the exponent */

    /* RUN_FINISHED sets the result, and RUN_UNDECIDED `pending`. A prior job may finish with no
     * result, if it would not pay. */
    run_outcome (*run)(const job_context *context, job_result *result, pending_job **pending,
                       failure *why);

    /* Its result. `answers` is asked of results with the job's exponent, known factors and id; by
     * default any of those will do. It sees only their numbers and short texts. */
    const char *worktypes[2]; /* ours, and another spelling */
    bool (*answers)(const json_t *result, const assignment *job);
    bool (*publish)(const claim *c, const json_t *notes, failure *why); /* what goes with it */

    /* Its files, which jobs of one kind and exponent may share. `remove_files` takes those that the
     * job with these notes needed, or with no notes those of all. */
    const char *file_prefix;
    const char *kept_suffix, *kept_reason; /* of files that the user had it leave for good */
    void (*note_files)(const assignment *job, json_t *notes);
    bool (*list_files)(const claim *c, listing *files, failure *why); /* adds to the list */
    bool (*remove_files)(const claim *c, const json_t *notes, const run_options *run, failure *why);
};

/* Names a kind's files, and takes nothing yet. Those of a prior job go with the main job's claim.
 */
claim claim_of(const job_kind *kind, modulus m);
claim claim_of_prior(const claim *main_claim);

/* Takes the job's claim, as claim_try does. */
lock_outcome assignment_claim(const assignment *job, claim *c, failure *why);
bool assignment_is_claimed(const assignment *job);
bool assignment_has_journal(const assignment *job); /* its report is not yet complete */

assignment assignment_of_prior(const assignment *job);
uint32_t assignment_squarings(const assignment *job);
const char *assignment_factors(const assignment *job); /* NULL if there are none */

bool assignment_is_wagstaff(const assignment *job); /* about (2^p + 1) / 3, for a prime p */
bool assignment_same_job(const assignment *a, const assignment *b); /* whatever their ids */

/* Text that is the same for two lines exactly if they name the same job; and `with_id`, the same
 * assignment. The factors count by their CRC. */
label assignment_key(const assignment *job, bool with_id);

/* Its id, its factors and its terms, as members of a stored object; and back. */
void assignment_put(json_t *object, const assignment *job);
assignment assignment_in(const json_t *object, const claim *c);

/* Adds to the answer what every job on an engine reports. `shift` is negative if it had none.
 * `check` is the key under which the failures of the job's own check are counted. */
#define JACOBI_CHECK "Jacobi"
#define GERBICZ_CHECK "gerbicz"
void result_put_run(job_result *result, int64_t shift, const test_history *history,
                    const char *check);
bool result_has_factor(const json_t *answer); /* ours, or one from a results file */
bool result_is_of(const json_t *answer, const job_kind *kind);
void result_free(job_result *result);

bool pending_await(const pending_job *p, const run_observer *observer); /* false after a stop */
