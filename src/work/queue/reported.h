/* The jobs that have a result in a results file, of ours or of another program. */
#ifndef CLLUCAS_WORK_QUEUE_REPORTED_H
#define CLLUCAS_WORK_QUEUE_REPORTED_H

#include "job/job.h"
#include "job/results_file.h"

#include <jansson.h>

/* The assignments whose ids have one. Begin with a zeroed set. */
typedef struct {
    json_t *keys;
    results_reader reader;
} reported_set;

/* Reads what the file has gained since the last call. */
bool reported_update(reported_set *set, const char *results_file, failure *why);
bool reported_has(const reported_set *set, const assignment *job);
void reported_free(reported_set *set);

/* Whether one job has its result: under its id; or if it has none, after the first `offset` bytes.
 */
bool reported_since(const char *results_file, uint64_t offset, const assignment *job,
                    bool *is_reported, failure *why);

#endif
