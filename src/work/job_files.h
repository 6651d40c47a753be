/* The files that the jobs of one claim leave while they are unfinished. Only files with our own
 * names count; never a result that is being reported, the evidence of a prime or a kept stage 1. */
#ifndef CLLUCAS_WORK_JOB_FILES_H
#define CLLUCAS_WORK_JOB_FILES_H

#include "work/owners.h"
#include "work/settings.h"

/* Only the claim's kind, exponent and folder need be set. The caller frees the list in any case. */
bool job_files_list(const claim *c, listing *files, failure *why);

/* All of that list, whichever job they belong to. */
bool job_files_remove(const claim *c, failure *why);

/* What a job leaves when it ends with a result, or when the P-1 before its test does. */
typedef struct {
    owner owner;
    const char *pminus1_name;
    uint64_t b1;       /* 0 unless the result is one of P-1 */
    bool test_follows; /* since that found no factor */
} job_ending;

bool job_files_remove_after(const claim *c, const job_ending *ended, const work_settings *settings,
                            failure *why);

/* A job that has failed before it saved anything leaves nothing. */
void job_files_tidy(const claim *c);

#endif
