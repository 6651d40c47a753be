/* Arithmetic modulo M = 2^p - 1 or 2^p + 1 on a few registers: all that the number theory knows of
 * devices.
 *
 * Operations are queued, and return as soon as the queue is short enough. They report nothing:
 * the next `collect` or `wait` says whether everything before it went well. After any cause but
 * ENGINE_FINE, the registers hold nothing of value.
 *
 * Unless the request skips it, an exact check spans all from `load` to `collect`. The reports of
 * `read_window` and `wait` leave out the last product in each register. */
#pragma once

#include "engine/modulus.h"

typedef enum { ENGINE_AUTOMATIC, ENGINE_FFT, ENGINE_NTT, ENGINE_GMP, ENGINE_KINDS } engine_kind;

const char *engine_kind_name(engine_kind kind);
bool engine_kind_parse(const char *name, engine_kind *kind, failure *why);

/* What an open engine says of itself. */
typedef struct {
    engine_kind kind;
    engine_kind other_kind; /* one that the same device can run; ENGINE_AUTOMATIC if none */
    uint32_t length;        /* of the transform, in words; GMP reports its 64-bit limbs */
    bool can_lengthen;      /* a request with a greater `least_length` can succeed */
    bool is_makeshift;      /* a faster plan was passed over because a wait expired */
    bool never_waits;       /* its plan has no waits that could expire */
    bool has_settled;       /* on such a plan for good, since the device's waits keep expiring */
    bool is_newly_built;    /* its kernels were not in the cache */
    uint64_t device_bytes;  /* once all the registers that were asked for are in use */
    uint64_t slot_bytes;    /* of that, what one slot of one member of a batch takes */
    uint64_t traffic_bytes; /* to and from device memory in a squaring, if no cache helps */
    uint32_t trips;         /* that all the data makes there and back meanwhile */
    label device, plan;     /* for people */
    label pci_address;      /* empty if there is none, or the driver does not tell */
    failure passed_over;    /* why the last faster plan did not work; empty if the first did */
} engine_description;

enum { ENGINE_REGISTERS = 16, ENGINE_SNAPSHOTS = 2, WINDOW_BITS = 192, MAX_EXPONENT = 1200000000 };

/* A larger error is no proof of a wrong digit, but too near 0.5 to trust. The NTT engine
 * has no round-off, and reports in its place the largest output as a share of its modulus. */
#define ENGINE_ROUNDOFF_LIMIT 0.4

typedef enum {
    ENGINE_FINE,
    ENGINE_ROUNDOFF,
    ENGINE_OVERFLOW,
    ENGINE_INVALID_DATA, /* NaN or infinity */
    ENGINE_BAD_TRANSFER,
    ENGINE_WRONG_SUM,    /* the exact check has failed */
    ENGINE_WAIT_EXPIRED, /* no hardware error; open the engine again with `never_wait` */
    ENGINE_LOST,         /* final; `why` has the details */
} engine_cause;

typedef struct {
    engine_cause cause;
    double roundoff;      /* the worst since the last report */
    uint64_t fingerprint; /* of a snapshot and its sums: tells whether an error came again alike */
} engine_report;

typedef struct engine engine;

typedef struct {
    void (*load)(engine *e, unsigned reg, const mpz_t value); /* 0 <= value < M */
    void (*copy)(engine *e, unsigned reg, unsigned from);
    void (*square)(engine *e, unsigned reg, uint32_t times);

    /* Lucas-Lehmer steps on a value that is shifted left by t = `shift` bits, 0 <= t < p.
     * Each sets t = 2t mod p and then reg = reg^2 - 2^(t + 1). Modulo 2^p + 1, t must be 0. */
    void (*square_minus_two)(engine *e, unsigned reg, uint32_t times, uint32_t shift);

    void (*multiply)(engine *e, unsigned reg, unsigned factor); /* unless it `only_squares` */

    /* A snapshot keeps a register's value aside while later operations run. Collect each one,
     * in the order taken; the value is fully reduced. */
    void (*snapshot)(engine *e, unsigned which, unsigned reg);
    engine_report (*collect)(engine *e, unsigned which, mpz_t value);

    /* A far cheaper look at a snapshot, which may still be collected afterwards: WINDOW_BITS of
     * its value rotated right by `first_bit`, give or take 2^60. Only modulo 2^p - 1. */
    engine_report (*read_window)(engine *e, unsigned which, uint32_t first_bit, mpz_t bits);

    engine_report (*wait)(engine *e); /* until nothing is queued */
    void (*close)(engine *e);
} engine_ops;

typedef struct factoring_ops factoring_ops; /* engine/factoring.h */
typedef struct batch_ops batch_ops;         /* engine/batch.h */

struct engine {
    const engine_ops *ops;
    const factoring_ops *factoring; /* NULL if it was not asked for */
    const batch_ops *batch;         /* likewise; a batch has none of `ops` but `wait` and `close` */
    uint32_t members;               /* of the batch */
    bool only_squares;              /* its program was built without the kernel for `multiply` */
    bool has_served_well;           /* then closing it leaves its device open for the next engine */
    modulus modulus;
    double squaring_seconds; /* a running estimate */
    engine_description about;
    failure why;
};

void engine_close(engine *e); /* accepts NULL */
static inline void engine_release(engine **e) { engine_close(*e); }
#define auto_engine RELEASED_BY(engine_release) engine

/* Takes snapshot 0 of the register, and collects it at once. */
engine_report engine_fetch(engine *e, unsigned reg, mpz_t value);

/* True if the report is fine; otherwise fails with its cause in words. */
bool engine_report_check(const engine *e, engine_report report, failure *why);
