/* Where a sequence stands: all that a checkpoint holds, and nothing that depends on an engine. */
#ifndef CLLUCAS_MERSENNE_STATE_H
#define CLLUCAS_MERSENNE_STATE_H

#include "engine/modulus.h"

#include <stdbool.h>
#include <stdint.h>

#include <gmp.h>

/* Checkpoints store the counts in this order, so a new one goes last. */
typedef enum {
    ERROR_ROUNDOFF,
    ERROR_REPEATED_ROUNDOFF, /* those that came again on retry, and so were no hardware fault */
    ERROR_ZERO,
    ERROR_INVALID_DATA,
    ERROR_TRANSFER,
    ERROR_CHECK,        /* Jacobi or Gerbicz */
    ERROR_DISAGREEMENT, /* of two runs side by side */
    ERROR_WRONG_SUM,    /* the exact check of each product */
    ERROR_KINDS,
} error_kind;

/* What stays with a job when its residues are rolled back. */
typedef struct {
    uint32_t errors[ERROR_KINDS];
    uint32_t least_length;
    uint32_t proof_power;
    double seconds;
} test_history;

/* The first residue is the value of the sequence, which says how many it has, and what the others
 * mean. */
enum { VALUE, MAX_RESIDUES = 4 };

typedef struct sequence sequence;

typedef struct {
    const sequence *sequence;
    modulus modulus;
    uint32_t last_iteration;
    uint32_t start_tag; /* the low bits of the first value, which tell one Cert from another */
    uint32_t block;     /* Gerbicz's L, or 0 */

    uint32_t iteration;
    uint32_t shift;     /* at this iteration; the residues are unshifted */
    uint32_t rollbacks; /* how often a failed check has led back to this very state */
    test_history history;
    mpz_t residues[MAX_RESIDUES];
} test_state;

void state_init(test_state *state);
void state_clear(test_state *state);
#define AUTO_STATE(name)                                                                           \
    RELEASED_BY(state_clear) test_state name;                                                      \
    state_init(&name)
void state_copy(test_state *to, const test_state *from);

void history_add(test_history *total, const test_history *part); /* its errors and its time */
uint32_t history_error_count(const test_history *history);

#endif
