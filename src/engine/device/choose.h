/* The choice of a device, and of the engine to run on it. */
#ifndef CLLUCAS_ENGINE_DEVICE_CHOOSE_H
#define CLLUCAS_ENGINE_DEVICE_CHOOSE_H

#include "engine/engine.h"

/* The engine that the request names, by its kind or by its plan; or ENGINE_AUTOMATIC. */
engine_kind engine_named_by(const engine_request *request);

bool device_request_check(const engine_request *request, failure *why);
engine_opener device_engine_open;

/* Times plans for about `seconds` at most. Later requests like this one get the winner. */
bool device_engine_tune(const engine_request *request, double seconds, tuning_observer *observer,
                        label *winner, failure *why);

#endif
