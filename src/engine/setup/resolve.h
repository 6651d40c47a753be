/* Works a request out as far as that can be done without a device: the arithmetic, the shortest
 * length, and what the user's plan leaves open. */
#pragma once

#include "engine/plan/plan.h"

typedef struct {
    const arithmetic *numbers;
    uint32_t words;
    bool is_length_given; /* by -f, or by the plan's shape */
    bool is_form_given;
    device_plan given; /* `threads` is 0 unless the shape is given too */
} resolved_request;

/* Refuses what no device could serve. With no kind named, it takes the usual one. */
bool request_resolve(const engine_request *request, resolved_request *resolved, failure *why);

/* The length with room for sums of so many products, which may be none; or 0, with the cause. */
uint32_t resolved_length_for_sums(const resolved_request *resolved, uint32_t exponent,
                                  uint32_t terms, failure *why);

/* The arithmetic that the user's plan names, or NULL. A bad plan names none. */
const arithmetic *arithmetic_named(const engine_preferences *preferences);

/* The kind that the user names, by itself or through a plan; or ENGINE_AUTOMATIC. */
engine_kind kind_named(const engine_preferences *preferences);
