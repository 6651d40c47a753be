/* When each queued job should end, from the speeds of the running ones. */
#ifndef CLLUCAS_DAEMON_SCHEDULE_H
#define CLLUCAS_DAEMON_SCHEDULE_H

#include "base/json_file.h"

/* Returns the overview's `queue`. `workers` are the statuses, and the jobs that are set aside are
 * added to `set_aside`. */
json_t *schedule_of_queues(const listing *queues, const json_t *workers, json_t *set_aside,
                           failure *why);

#endif
