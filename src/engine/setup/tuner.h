/* Times the planner's shortlist on the device, and remembers the winner. */
#pragma once

#include "engine/plan/plan.h"

/* `best` comes in as the plan to beat, if it has threads. The winner is the fastest that agrees
 * with GMP. Takes about `seconds` at most. `observer` may be NULL. */
bool tuner_run(const engine_request *request, const device_info *device, const plan_limits *limits,
               uint32_t words, double seconds, tuning_observer *observer, device_plan *best,
               failure *why);
