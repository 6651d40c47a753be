/* The state of a working folder, as --status --json prints it (docs/daemon.md). */
#pragma once

#include "work/settings.h"

enum { RECENT_RESULTS = 5, MOST_RESULTS = 10000 };

/* `results` is how many of the latest results it lists. */
json_t *overview_gather(const work_settings *settings, size_t results, failure *why);
