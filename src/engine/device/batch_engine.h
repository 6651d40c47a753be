/* A batch (engine/batch.h) on weighted transforms in any arithmetic, for one given plan. */
#pragma once

#include "engine/device/core.h"

/* The device memory that it takes. */
uint64_t batch_bytes(const device_plan *plan, uint32_t members, uint32_t slots);

/* Failures go to its session. Nothing has run on it yet: start.h does that. */
device_core *batch_engine_create(const engine_request *request, const device_info *device,
                                 const plan_limits *limits, const device_plan *plan);
