/* From a request that names its engine to one that works: the length, and the best plan that
 * passes on the device. */
#pragma once

#include "engine/plan/plan.h"

engine *open_on_device(const engine_request *request, const device_info *device, failure *why);

/* Times plans for about `seconds` at most. Later requests like this one get the winner. */
bool tune_on_device(const engine_request *request, const device_info *device, double seconds,
                    tuning_observer *observer, device_plan *winner, failure *why);
