/* From a request that names its engine to one that works: the length, and the best plan that
 * passes on the device. */
#ifndef CLLUCAS_ENGINE_SETUP_OPEN_H
#define CLLUCAS_ENGINE_SETUP_OPEN_H

#include "engine/plan/plan.h"
#include "opencl/device.h"

/* The one that the request names, by its plan, its hybrid or its kind. */
const arithmetic *open_arithmetic(const engine_request *request);

/* `words`, unless it is NULL, gets the shortest length that the request allows. */
bool open_request_check(const engine_request *request, uint32_t *words, failure *why);
engine *open_on_device(const engine_request *request, const device_info *device, failure *why);

/* Times plans for about `seconds` at most. Later requests like this one get the winner. */
bool tune_on_device(const engine_request *request, const device_info *device, double seconds,
                    tuning_observer *observer, device_plan *winner, failure *why);

#endif
