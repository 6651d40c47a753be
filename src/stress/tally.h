/* What the samples of one device's stress test add up to. */
#pragma once

#include "stress/loads.h"

#include <jansson.h>

/* A load's speed over a few seconds, and the temperature at their end. */
typedef struct {
    double steps, seconds, celsius;
} spell;

typedef struct {
    stress_sample last;
    uint64_t steps;
    double seconds, joules, most_celsius, most_watts;
    spell first, present, latest; /* the latest that is complete */
} load_tally;

/* Begin with a zeroed one. */
typedef struct {
    load_tally loads[MOST_LOADS];
    uint32_t count;
} stress_tally;

void tally_add(stress_tally *t, const stress_sample *sample);

label sample_text(const stress_sample *sample);   /* its load, speed, temperature and power */
label tally_text(const stress_tally *t);          /* the squarings, and the highest readings */
label tally_slowdown_text(const stress_tally *t); /* "" if it has not slowed down as it warmed */
void tally_put(const stress_tally *t, json_t *record);
