/* The status in Prometheus's text format. */
#pragma once

#include "work/settings.h"

/* The caller frees it. NULL after a failure. */
char *status_metrics(const work_settings *settings, failure *why);
