/* The engine on double-precision weighted transforms, for one given plan. */
#ifndef CLLUCAS_ENGINE_FFT_FFT_ENGINE_H
#define CLLUCAS_ENGINE_FFT_FFT_ENGINE_H

#include "engine/engine.h"
#include "engine/fft/plan.h"
#include "opencl/device.h"

/* Builds the plan, and compares it with GMP unless it has passed before. */
engine *fft_engine_start(const engine_request *request, const device_info *device,
                         const plan_limits *limits, const fft_plan *plan, bool *miscomputed,
                         failure *why);

#endif
