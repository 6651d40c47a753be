/* The files that the jobs of one claim leave while they are unfinished. Only files with our own
 * names count; never a result that is being reported, the evidence of a prime or what was kept. */
#pragma once

#include "work/queue/reported.h"
#include "work/settings.h"

/* The jobs that have worked on the files of one claim, in cllucas-<p>/<kind>.owners.json.
 *
 * Two jobs of one kind and exponent go through the same values, and so share their files: a test
 * begun with -e and a queue's, or those of a number and of its cofactor. Unfinished files may be
 * removed unasked only when none of their owners can need them. */

typedef struct {
    const assignment *job;
    bool is_queued; /* not from the command line */
} owner;

bool owners_enter(const claim *c, owner newcomer, const char *results_file, failure *why);

/* Why no owner needs the files any longer; or NULL if one may, or if they are not known. */
const char *owners_reason_to_remove(const claim *c, factored_set *factored);

/* The claim need not be taken. The caller frees the list in any case. */
bool job_files_list(const claim *c, listing *files, failure *why);

/* Removes all the files of that list, whichever job they belong to. */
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
