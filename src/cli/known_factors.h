/* Known factors, with which the self-test and the report check trial factoring. */
#pragma once

#include "engine/request.h"

typedef struct {
    uint32_t exponent;
    const char *number; /* a factor; or where none is known, just a candidate to search round */
} known_factor;

/* Between them they need every program of both arithmetics. */
extern const known_factor KNOWN_FACTORS[];
extern const size_t KNOWN_FACTOR_COUNT;

typedef struct {
    uint32_t bits; /* at the end of its level */
    label device, arithmetic;
    double credit; /* in GHz-days a day */
} trial_outcome;

/* Searches from just before the number for about so long, with every check of a real job. Fails too
 * if it is a factor, and is not found. */
bool check_known_factor(known_factor row, const engine_preferences *preferences, double seconds,
                        trial_outcome *outcome, failure *why);
