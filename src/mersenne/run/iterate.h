/* The main loop. */
#pragma once

#include "mersenne/run/runner.h"

/* Takes `good` on to this iteration. */
step runner_iterate(runner *r, uint32_t until);
