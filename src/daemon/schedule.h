/* When each queued job should end, from the speeds of the running ones. */
#pragma once

#include "base/json_file.h"

/* Returns the overview's `queue`. `workers` are the statuses, and the jobs that are set aside are
 * added to `set_aside`. */
json_t *schedule_of_queues(const listing *queues, const json_t *workers, json_t *set_aside,
                           failure *why);
