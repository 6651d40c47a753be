/* An engine's speed and round-off on random data, with every check on. */
#pragma once

#include "engine/engine.h"

typedef struct {
    uint32_t iterations;
    double iteration_seconds;
    double roundoff;
} measurement;

/* Runs Lucas-Lehmer steps, or a batch's squarings, until either limit is reached. */
bool engine_measure(engine *e, double most_seconds, uint32_t most_iterations, measurement *result,
                    failure *why);
