/* The same job on each of several exponents, from the command line. A series that is stopped or
 * killed goes on where it was, when the same command is given again. */
#pragma once

#include "work/settings.h"

/* The first failure ends it. Returns true for a stop on request too. */
bool series_run(assignment *job, const uint32_t *exponents, size_t count,
                const work_settings *settings, failure *why);
