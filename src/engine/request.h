/* What is asked of an engine that is to be opened. Zero or NULL leaves a choice to the engine. */
#pragma once

#include "engine/engine.h"
#include "opencl/restraint.h"

/* What is to be computed. */
typedef struct {
    modulus modulus;
    uint32_t registers; /* that must fit on the device; two always do */
    uint32_t slots;     /* for stored values, if it is to factor (engine/factoring.h) */
    uint32_t members;   /* of a batch, each with those slots and nothing else (engine/batch.h) */
    uint32_t terms; /* the most products in one sum; the length is the least with room for that */
    uint32_t squarings_ahead; /* tells whether timing some plans would pay; 0 if unknown */
    bool is_brief;     /* so few squarings follow that a quick build matters more than speed */
    bool only_squares; /* then the engine may lack `multiply` */
    bool skips_check;  /* of each product, since a Gerbicz check covers them */
} engine_problem;

/* How the user wants it done. */
typedef struct {
    engine_kind kind;
    const char *device; /* a number, PCI address or UUID */
    uint32_t length;    /* exactly this, unless it is ruled out */
    const char *plan;   /* as engine/plan/plan.h describes */
    uint32_t max_threads;
    uint32_t max_local_memory;
    bool plain_opencl; /* use nothing that is particular to the device's maker */
    restraint restraint;
    bool recheck; /* compare with GMP even if this plan has passed before */
    bool strict;  /* fail if a plan miscomputes, rather than try a safer one */
} engine_preferences;

/* What earlier failures have ruled out. This overrides the preferences. */
typedef struct {
    uint32_t least_length; /* anything shorter has too much round-off */
    bool never_wait;       /* no work group may wait for another */
    bool wait_expired; /* a wait did expire in the last engine, which counts against the device */
} engine_exclusions;

typedef struct {
    engine_problem problem;
    engine_preferences preferences;
    engine_exclusions ruled_out;
} engine_request;

/* Another length may be faster, but a store of spectra was measured out for this one. */
static inline bool has_fixed_length(const engine_request *request) {
    return request->preferences.length || request->problem.terms;
}

/* For the engine that repeats the last squarings of a test, to confirm a prime. */
static inline engine_request confirming_request(engine_request request, engine_kind kind) {
    request.preferences.kind = kind;
    request.preferences.length = 0;
    request.preferences.plan = NULL;
    request.problem.is_brief = true;
    return request;
}

typedef engine *engine_opener(const engine_request *request, failure *why);

/* Hears of each plan that tuning tries; `why` is NULL unless it failed. */
typedef void tuning_observer(const char *plan, uint32_t length, double iteration_seconds,
                             const failure *why);
