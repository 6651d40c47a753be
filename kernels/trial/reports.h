// What trial factoring's kernels tell the host. This file is both C and OpenCL C.
#ifndef CLLUCAS_KERNELS_TRIAL_REPORTS_H
#define CLLUCAS_KERNELS_TRIAL_REPORTS_H

// The candidates are f = 2 k p + 1, and k falls into classes modulo 4 * 3 * 5 * 7 * 11.
#define CLASS_PERIOD 4620

#define MOST_HITS 1023
#define NO_WITNESS 0xffffffffu

// A power's *digest* is its lowest 32 bits, in the form that the arithmetic leaves it. That of a
// factor is 1, and so is one in 2^32 of the others.
typedef struct {
    unsigned seal;       // the launch's challenge, plus the length, plus the first f's lowest bits
    unsigned count, sum; // of the candidates that the sieve has left, and of their digests
    unsigned hits;       // how many digests were 1
    unsigned witness, witness_digest; // one candidate, by its index
} window_report;

typedef struct {
    unsigned window, index;
} trial_hit;

// The windows' reports follow this.
typedef struct {
    unsigned hit_count, unused;
    trial_hit hits[MOST_HITS];
} stretch_report;

#endif
