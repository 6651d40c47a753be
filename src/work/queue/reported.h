/* What the results files say of the queue's jobs, whichever program wrote them: which jobs have
 * their result, and which numbers have a factor. */
#pragma once

#include "job/job.h"
#include "job/results_file.h"

/* The assignments whose ids have a result. Begin with a zeroed set. */
typedef struct {
    json_t *keys;
    results_reader usual, apart;
} reported_set;

/* Reads what the files have gained since the last call. The second may be NULL. */
bool reported_update(reported_set *set, const char *results_file, const char *results_apart,
                     failure *why);
bool reported_has(const reported_set *set, const assignment *job);
void reported_free(reported_set *set);

/* Whether one job has its result: under its id; or if it has none, after the first `offset` bytes.
 */
bool reported_since(const char *results_file, uint64_t offset, const assignment *job,
                    bool *is_reported, failure *why);

/* The numbers that have a factor, and so need no test. Each factor is checked before it counts.
 * Begin with a zeroed set. */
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
