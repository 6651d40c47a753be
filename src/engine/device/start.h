/* Starts an engine on one given plan, which must first show that it computes rightly. */
#pragma once

#include "engine/plan/plan.h"

/* Builds the plan, and compares it with GMP unless it has passed before. `report` gets the
 * engine's last, if it got so far. */
engine *device_engine_start(const engine_request *request, const device_info *device,
                            const plan_limits *limits, const device_plan *plan,
                            engine_report *report, failure *why);
