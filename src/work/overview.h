/* The state of a working folder, as --status --json prints it (docs/daemon.md). */
#ifndef CLLUCAS_WORK_OVERVIEW_H
#define CLLUCAS_WORK_OVERVIEW_H

#include "work/settings.h"

#include <jansson.h>

json_t *overview_gather(const work_settings *settings, failure *why);

#endif
