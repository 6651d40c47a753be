/* The numbers for which a results file of the folder has a factor, whichever program found it. They
 * need no test. Each factor is checked before it counts. */
#ifndef CLLUCAS_WORK_QUEUE_FACTORED_H
#define CLLUCAS_WORK_QUEUE_FACTORED_H

#include "job/job.h"
#include "job/results_file.h"

/* Begin with a zeroed one. */
typedef struct {
    json_t *factors; /* by exponent */
    listing files;
    results_reader *readers; /* one for each file */
} factored_set;

/* Adds a file to those that are read. Every results*.txt in the folder is anyway. */
void factored_watch(factored_set *set, const char *results_file);

/* Reads what the files have gained, and returns whether any number has had its first factor. A
 * file that cannot be read only lets a needless test run. */
bool factored_update(factored_set *set);

/* The factor that makes this job needless, or NULL. Only a test of the whole number has one. */
const char *factored_ends(const factored_set *set, const assignment *job);

void factored_free(factored_set *set);

#endif
