/* The past days of each worker, for the status page: a line of JSON for each sample, in
 * .cllucas/<host>.<worker>.history. A full file replaces the one before it, so there are two at
 * most. */
#pragma once

#include "base/json_file.h"

enum { HISTORY_SECONDS = 7 * 24 * 3600 };

/* `job` is as in a status file. */
bool history_record(int worker, const json_t *job, failure *why);

/* For each worker an object with its `name` and its `samples`, oldest first. Each has `time`,
 * `iteration_seconds`, `roundoff`, `errors` and `celsius`, any of which may be null. */
json_t *history_read(failure *why);
