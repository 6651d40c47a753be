/* What is asked of an engine that is to be opened. */
#ifndef CLLUCAS_ENGINE_REQUEST_H
#define CLLUCAS_ENGINE_REQUEST_H

#include "engine/engine.h"

/* Zero or NULL in a field leaves the choice to the engine. */
typedef struct {
    engine_kind kind;
    uint32_t exponent;
    const char *device;    /* a number, PCI address or UUID */
    uint32_t length;       /* exactly this, unless `least_length` is greater */
    uint32_t least_length; /* round-off has ruled out anything shorter */
    const char *plan;      /* as engine/plan/plan.h describes */
    uint32_t hybrid;       /* to check a device: this one of the engine's hybrids, from 1 */
    uint32_t registers;    /* that must fit on the device; two always do */
    uint32_t slots;        /* for stored values, if it is to factor (engine/factoring.h) */
    uint32_t terms; /* the most products in one sum; the length is the least with room for that */
    uint32_t max_threads;
    uint32_t max_local_memory;
    bool plain_opencl; /* use nothing that is particular to the device's maker */
    bool never_wait;   /* no work group may wait for another; overrides `plan` */
    bool wait_expired; /* one did in the engine before this, which counts against the device */
    bool is_brief;     /* so few squarings follow that a quick build matters more than speed */
    bool only_squares; /* then the engine may lack `multiply` */
    bool skips_check;  /* of each product, since a Gerbicz check covers them */
    uint32_t polite;   /* let the device go idle after this many squarings at most */
    bool recheck;      /* compare with GMP even if this plan has passed before */
    bool strict;       /* fail if a plan miscomputes, rather than try a safer one */
    uint32_t squarings_ahead; /* tells whether timing some plans would pay; 0 if unknown */
} engine_request;

/* Another length may be faster, but a store of spectra was measured out for this one. */
static inline bool has_fixed_length(const engine_request *request) {
    return request->length || request->terms;
}

/* For the engine that repeats the last squarings of a test, to confirm a prime. */
static inline engine_request witness_request(engine_request request, engine_kind kind) {
    request.kind = kind;
    request.length = 0;
    request.plan = NULL;
    request.is_brief = true;
    return request;
}

typedef engine *engine_opener(const engine_request *request, failure *why);

/* Hears of each plan that tuning tries; `why` is NULL unless it failed. */
typedef void tuning_observer(const char *plan, uint32_t length, double iteration_seconds,
                             const failure *why);

#endif
