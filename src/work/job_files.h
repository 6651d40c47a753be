/* The files that the jobs of one claim leave while they are unfinished. Only files with our own
 * names count; never a result that is being reported, the evidence of a prime or what was kept. */
#ifndef CLLUCAS_WORK_JOB_FILES_H
#define CLLUCAS_WORK_JOB_FILES_H

#include "work/owners.h"
#include "work/settings.h"

/* The claim need not be taken. The caller frees the list in any case. */
bool job_files_list(const claim *c, listing *files, failure *why);

/* All of that list, whichever job they belong to. */
bool job_files_remove(const claim *c, failure *why);

/* What a job leaves when it ends with a result, or when its prior job does. */
typedef struct {
    owner owner;
    const json_t *notes;
    bool is_of_prior_job;
    bool main_job_follows; /* since that found no factor */
} job_ending;

bool job_files_remove_after(const claim *c, const job_ending *ended, const work_settings *settings,
                            failure *why);

/* A job that has failed before it saved anything leaves nothing. */
void job_files_tidy(const claim *c);

#endif
