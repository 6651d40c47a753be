/* The stress test of one device: a round of loads, again and again, with all the work checked. */
#pragma once

#include "engine/request.h"
#include "opencl/sensors.h"

enum { MOST_STRESS_EXPONENTS = 16, MOST_LOADS = 2 * MOST_STRESS_EXPONENTS + 1 };

/* About a second of one load. */
typedef struct {
    uint32_t load; /* its place in the round */
    char strains[sizeof "arithmetic"];
    engine_kind kind; /* ENGINE_AUTOMATIC for the test of the whole memory */
    uint32_t exponent, length;
    uint64_t bytes; /* of that test */
    uint32_t steps; /* squarings, or its patterns */
    double seconds;
    card_reading card;
} stress_sample;

typedef struct {
    engine_request request;
    double seconds;
    const uint32_t *exponents; /* in place of those that suit the device, if there are any */
    size_t exponent_count;
    void (*on_sample)(const stress_sample *sample);
} stress_order;

/* Fails at the first fault of the hardware. Every load runs, however short the time. */
bool stress_device(const stress_order *order, failure *why);
