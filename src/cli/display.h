/* Progress for people on a terminal, and clLucas's lines for everything else. */
#pragma once

#include "mersenne/run/options.h"

#include <jansson.h>

run_observer display_observer(run_options *options);

/* A live bar, in the form that a `computation` calls. */
void display_activity(void *unused, const char *activity, double fraction);

bool display_json(const json_t *value, failure *why);
