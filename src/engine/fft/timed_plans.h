/* Plans that won a timing: on this machine, or on a device that cllucas has met before. */
#ifndef CLLUCAS_ENGINE_FFT_TIMED_PLANS_H
#define CLLUCAS_ENGINE_FFT_TIMED_PLANS_H

#include "engine/fft/plan.h"
#include "opencl/device.h"

/* The fastest known for an exponent that needs `words`. It may be somewhat longer. */
bool timed_plan_find(const device_info *device, const plan_limits *limits, uint32_t words,
                     fft_plan *plan);

bool timed_plan_remember(const device_info *device, const plan_limits *limits, uint32_t words,
                         const fft_plan *plan, failure *why);

#endif
