/* A long computation beside the main sequence, such as a check or a proof: it shows its progress,
 * gives way to a stop request, and remembers the first fault of the engine. */
#ifndef CLLUCAS_MERSENNE_STINT_H
#define CLLUCAS_MERSENNE_STINT_H

#include "mersenne/sequence.h"

typedef enum {
    STINT_PASSED,
    STINT_FAILED, /* the arithmetic ran, and what it was checking is wrong */
    STINT_STOPPED,
    STINT_FAULT, /* see `report` */
} stint_outcome;

typedef struct {
    engine *engine;
    void (*show)(void *context, const char *activity, double fraction); /* may be NULL */
    void *context;

    const char *activity;
    double done, total;
    bool stopped;
    engine_report report;
} stint;

void stint_begin(stint *s, const char *activity, double total);

/* Each of these returns false, doing nothing more, once the stint is stopped or has a fault. */
bool stint_step(stint *s, double amount);
bool stint_advance(stint *s, cursor *c, uint32_t count); /* counts `count` steps */
bool stint_square(stint *s, unsigned reg, uint32_t count);
bool stint_collect(stint *s, const cursor *c, bool with_product, test_state *state);
bool stint_fetch(stint *s, unsigned reg, mpz_t value);

/* `passed` matters only if the stint ran to its end. */
stint_outcome stint_end(const stint *s, bool passed);

#endif
