/* What timings have shown: on this machine, or on a device that cllucas has met before. */
#pragma once

#include "engine/plan/plan.h"

/* The fastest known plan for an exponent that needs `words`. It may be somewhat longer, or a
 * hybrid. */
bool timed_plan_find(const arithmetic *numbers, const engine_request *request,
                     const device_info *device, const plan_limits *limits, uint32_t words,
                     device_plan *plan);
bool timed_plan_remember(const engine_request *request, const device_info *device,
                         const plan_limits *limits, uint32_t words, const device_plan *plan,
                         failure *why);

/* The faster engine for exponents that need the same lengths as this one, or ENGINE_AUTOMATIC. */
engine_kind timed_engine_find(const device_info *device, const plan_limits *limits,
                              uint32_t exponent);
bool timed_engine_remember(const device_info *device, const plan_limits *limits, uint32_t exponent,
                           engine_kind kind, failure *why);

/* The same for work that has no plan, under a name that suits a file. */
engine_kind timed_kind_find(const device_info *device, label subject);
bool timed_kind_remember(const device_info *device, label subject, engine_kind kind, failure *why);

bool timed_memory_find(const device_info *device, memory_speed *speed);
bool timed_memory_remember(const device_info *device, memory_speed speed, failure *why);

/* A device whose waits expire three times within a day is given only plans that never wait. */
bool waits_keep_expiring(const device_info *device);
void waits_count_expiry(const device_info *device);
void waits_forget(const device_info *device);
