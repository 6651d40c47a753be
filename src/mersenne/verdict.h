/* What the last value of a sequence says. */
#ifndef CLLUCAS_MERSENNE_VERDICT_H
#define CLLUCAS_MERSENNE_VERDICT_H

#include "base/text.h"
#include "mersenne/state.h"

typedef struct {
    bool is_prime; /* for PRP probably so, and of the cofactor if there are known factors */
    uint64_t res64;
    char res2048[513];
    label hash; /* Cert's answer */
} verdict;

/* `factors` is as factors_check accepts, or NULL. */
verdict verdict_of(test_kind kind, uint32_t exponent, const mpz_t last, const char *factors);

/* Accepts decimal numbers between commas whose product is a proper factor of M. */
bool factors_check(const char *factors, uint32_t exponent, failure *why);

#endif
