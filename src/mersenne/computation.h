/* A long computation beside the main sequence, such as a check or a proof: it shows its progress,
 * gives way to a stop request, and remembers the first fault of the engine. */
#pragma once

#include "mersenne/cursor.h"

typedef enum {
    COMPUTATION_PASSED,
    COMPUTATION_FAILED, /* the arithmetic ran, and what it was checking is wrong */
    COMPUTATION_STOPPED,
    COMPUTATION_FAULT, /* see `report` */
} computation_outcome;

struct computation {
    engine *engine;
    void (*show)(void *context, const char *activity, double fraction); /* may be NULL */
    bool (*is_called_away)(void *context); /* then it stops, as on request; may be NULL */
    void *context;

    const char *activity;
    double done, total;
    bool stopped;
    engine_report report;
};

void computation_begin(computation *s, const char *activity, double total);

/* Each of these returns false, doing nothing more, once the computation is stopped or has a fault.
 */
bool computation_step(computation *s, double amount);
bool computation_advance(computation *s, cursor *c, uint32_t count); /* counts `count` steps */
bool computation_square(computation *s, unsigned reg, uint32_t count);
bool computation_collect(computation *s, const cursor *c,
                         test_state *state); /* false too if it is disputed */
bool computation_fetch(computation *s, unsigned reg, mpz_t value);

/* `passed` matters only if the computation ran to its end. */
computation_outcome computation_end(const computation *s, bool passed);
