/* What the last value of a sequence says. */
#ifndef CLLUCAS_MERSENNE_VERDICT_H
#define CLLUCAS_MERSENNE_VERDICT_H

#include "base/text.h"

#include <gmp.h>

typedef struct {
    bool is_prime; /* for PRP probably so, and of the cofactor if there are known factors */
    uint64_t res64;
    char res2048[513];
    label digest; /* of what it has made for others to check, if anything */
} verdict;

/* Sets the parts of the residue that are reported. */
void verdict_quote(verdict *v, const mpz_t residue);

/* As in M( 11 )C, 0x00000000000006c8: what follows the bracket. */
label verdict_text(const verdict *v);

#endif
