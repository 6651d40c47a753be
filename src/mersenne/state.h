/* Where a test stands: all that a checkpoint holds, and nothing that depends on an engine. */
#ifndef CLLUCAS_MERSENNE_STATE_H
#define CLLUCAS_MERSENNE_STATE_H

#include <stdbool.h>
#include <stdint.h>

#include <gmp.h>

/* The values of both enumerations are stored in checkpoints. */
typedef enum { TEST_LL, TEST_PRP, TEST_CERT, TEST_KINDS } test_kind;

typedef enum {
    ERROR_ROUNDOFF,
    ERROR_REPEATED_ROUNDOFF, /* those that came again on retry, and so were no hardware fault */
    ERROR_ZERO,
    ERROR_INVALID_DATA,
    ERROR_TRANSFER,
    ERROR_CHECK, /* Jacobi or Gerbicz */
    ERROR_KINDS,
} error_kind;

/* What stays with a test when its value is rolled back. */
typedef struct {
    uint32_t errors[ERROR_KINDS];
    uint32_t least_length;
    uint32_t proof_power;
    double seconds;
} test_history;

typedef struct {
    test_kind kind;
    uint32_t exponent;
    uint32_t last_iteration;
    uint32_t start_tag; /* the low bits of the first value, which tell one Cert from another */
    uint32_t block;     /* Gerbicz's L; 0 for LL */

    uint32_t iteration;
    uint32_t shift;     /* at this iteration; the integers below are unshifted */
    uint32_t rollbacks; /* how often a failed check has led back to this very state */
    test_history history;
    mpz_t value;
    mpz_t product; /* of the values at all earlier multiples of `block` */
} test_state;

void state_init(test_state *state);
void state_clear(test_state *state);
void state_copy(test_state *to, const test_state *from);

const char *test_name(test_kind kind);        /* LL, PRP, Cert */
const char *test_file_prefix(test_kind kind); /* ll, prp, cert */

uint32_t history_error_count(const test_history *history);

#endif
