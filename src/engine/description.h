/* The kinds of engine, and what an open one says of itself. */
#ifndef CLLUCAS_ENGINE_DESCRIPTION_H
#define CLLUCAS_ENGINE_DESCRIPTION_H

#include "base/text.h"

typedef enum { ENGINE_AUTOMATIC, ENGINE_FFT, ENGINE_NTT, ENGINE_GMP, ENGINE_KINDS } engine_kind;

const char *engine_kind_name(engine_kind kind);
bool engine_kind_parse(const char *name, engine_kind *kind, failure *why);

typedef struct {
    engine_kind kind;
    engine_kind witness;   /* another kind that the same device can run; ENGINE_AUTOMATIC if none */
    uint32_t length;       /* of the transform, in words; GMP reports its 64-bit limbs */
    bool can_lengthen;     /* a request with a greater `least_length` can succeed */
    bool is_makeshift;     /* a faster plan was passed over because a wait expired */
    bool never_waits;      /* its plan has no waits that could expire */
    bool has_settled;      /* on such a plan for good, since the device's waits keep expiring */
    bool is_newly_built;   /* its kernels were not in the cache */
    uint64_t device_bytes; /* once all the registers that were asked for are in use */
    uint64_t traffic_bytes; /* to and from device memory in a squaring, if no cache helps */
    uint32_t trips;         /* that all the data makes there and back meanwhile */
    label device, plan;     /* for people */
    label pci_address;      /* empty if there is none, or the driver does not tell */
    failure passed_over;    /* why the last faster plan did not work; empty if the first did */
} engine_description;

#endif
