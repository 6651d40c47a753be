/* What the last value of a sequence says. */
#ifndef CLLUCAS_MERSENNE_VERDICT_H
#define CLLUCAS_MERSENNE_VERDICT_H

#include "base/text.h"

#include <gmp.h>

typedef struct {
    bool is_prime; /* for PRP probably so, and of the cofactor if there are known factors */
    uint64_t res64;
    char res2048[513];
    label hash;      /* Cert's answer */
    label proof_md5; /* if there is a proof */

    /* P-1's answer. */
    char factors[2048]; /* between commas */
    uint64_t b1, b2;    /* B2 is 0 if no stage 2 counted */
    uint64_t b2_start;  /* 0 unless stage 2 left out the primes below it */
    bool has_gap;       /* no earlier result covers those primes either */
} verdict;

/* What a PRP test reports. The numbers are PrimeNet's; only double checks of old results ask for
 * the last three. */
typedef enum {
    RESIDUE_USUAL,           /* 3^(M - 1): type 1, or type 5 with known factors */
    RESIDUE_EULER = 2,       /* 3^((M - 1) / 2) = x(p - 1) / 3 */
    RESIDUE_LAST_VALUE = 3,  /* x(p) */
    RESIDUE_BEFORE_LAST = 4, /* x(p - 1) */
} residue_type;

/* Sets the parts of the residue that are reported. */
void verdict_quote(verdict *v, const mpz_t residue);

/* As in M( 11 )C, 0x00000000000006c8: what follows the bracket. */
label verdict_text(const verdict *v);

#endif
