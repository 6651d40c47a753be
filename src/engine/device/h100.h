/* The plans that won their timings on an NVIDIA H100. */
#ifndef CLLUCAS_ENGINE_DEVICE_H100_H
#define CLLUCAS_ENGINE_DEVICE_H100_H

#include "engine/device/plan.h"

bool is_whole_h100(const plan_limits *limits);

/* The fastest for an exponent that needs `words`. It may be somewhat longer. */
bool h100_plan_find(const arithmetic *numbers, uint32_t words, device_plan *plan);

#endif
