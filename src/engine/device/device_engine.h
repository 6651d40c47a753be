/* The engine on weighted transforms in either arithmetic, for one given plan. */
#pragma once

#include "engine/device/core.h"

/* Failures go to its session. Nothing has run on it yet: start.h does that. */
device_core *device_engine_create(const engine_request *request, const device_info *device,
                                  const plan_limits *limits, const device_plan *plan);
