/* What every process that runs jobs or workers does first and last: its log, its status and notify.
 */
#pragma once

#include "cli/invocation.h"

/* `worker` is -1 for a daemon. `default_log` may be NULL. */
bool begin_work(const invocation *run, int worker, const char *default_log, failure *why);
void end_work(const failure *why); /* NULL if all went well */
