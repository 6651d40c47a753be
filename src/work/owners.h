/* The jobs that have worked on the files of one claim, in cllucas-<p>/<kind>.owners.json.
 *
 * Two jobs of one kind and exponent go through the same values, and so share their files: a test
 * begun with -e and a queue's, or those of a number and of its cofactor. Unfinished files may be
 * removed unasked only when none of their owners can need them. */
#ifndef CLLUCAS_WORK_OWNERS_H
#define CLLUCAS_WORK_OWNERS_H

#include "mersenne/store/claim.h"
#include "work/queue/factored.h"

typedef struct {
    const assignment *job;
    bool is_queued; /* not from the command line */
} owner;

bool owners_enter(const claim *c, owner newcomer, const char *results_file, failure *why);
bool owners_leave(const claim *c, owner leaver, failure *why);
bool owners_include_others(const claim *c, owner asker);

/* Why no owner needs the files any longer; or NULL if one may, or if they are not known. */
const char *owners_reason_to_remove(const claim *c, factored_set *factored);

path owners_file(const claim *c);

#endif
