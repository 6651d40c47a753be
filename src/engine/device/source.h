/* Puts together the OpenCL program of a plan. It does not depend on the exponent. */
#ifndef CLLUCAS_ENGINE_DEVICE_SOURCE_H
#define CLLUCAS_ENGINE_DEVICE_SOURCE_H

#include "engine/device/plan.h"

char *source_of_plan(const device_plan *plan, const plan_limits *limits); /* the caller frees it */
label source_options(const device_plan *plan, const plan_limits *limits);

#endif
