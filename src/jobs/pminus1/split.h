/* Parts the factors that one gcd has found together, by running P-1 again modulo their product,
 * with a gcd after every prime. */
#ifndef CLLUCAS_JOBS_PMINUS1_SPLIT_H
#define CLLUCAS_JOBS_PMINUS1_SPLIT_H

#include <gmp.h>
#include <stdint.h>

typedef struct {
    mpz_t *factors; /* the least first */
    size_t count;
} factor_list;

/* Their product is `found`. One stays composite if parting it would take more than some seconds. */
factor_list split_factor(const mpz_t found, uint32_t p, uint64_t b1, uint64_t b2);
void factor_list_free(factor_list *list);

#endif
