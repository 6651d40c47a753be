/* The sole right to one test's files in cllucas-<p>/.
 *
 * The lock goes when its process dies. A network file system may also take it from a machine that
 * is merely silent, so the owner drafts every file in a staging folder of its own. A new owner
 * removes that folder, and the old one's writes then fail, even one that was under way. */
#pragma once

#include "base/lock.h"
#include "engine/modulus.h"

typedef struct job_kind job_kind; /* job/job.h */

typedef struct {
    const job_kind *kind;
    label prefix; /* of its files' names */
    modulus modulus;
    path folder, staging;
    file_lock lock;
} claim;

#define PROOF_FOLDER "proof"

/* `c` is as claim_of in job/job.h gives it. */
lock_outcome claim_try(claim *c, failure *why);
bool claim_is_taken(const claim *c);

/* Whether the job has ended, and left its journal: the report is not yet complete. */
bool claim_has_result(const claim *c);
path claim_journal(const claim *c);

path claim_proof_file(const claim *c); /* where a finished test leaves its verified proof */

bool claim_check(const claim *c, failure *why); /* fails unless the claim is still ours */
void claim_release(claim *c);

/* cllucas-<p>/<prefix><suffix> */
path claim_file(const claim *c, const char *suffix);
