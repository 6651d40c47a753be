/* The gcd that ends a stage, on another thread: it takes a minute, and cannot be interrupted. */
#pragma once

#include "factoring/finds.h"
#include "jobs/pminus1/bounds.h"

/* Parts the factors that one gcd has found together, by running P-1 again modulo their product,
 * with a gcd after every prime. Their product is `found`, and the least comes first. */
factor_list split_factor(const mpz_t found, modulus m, uint64_t b1, uint64_t b2);

typedef struct factor_search factor_search;

/* Seeks the new factors of M that divide `value` - `less`. The bounds help to part them. */
factor_search *search_start(const pminus1_input *input, const mpz_t value, unsigned less,
                            uint64_t b1, uint64_t b2);
bool search_is_done(const factor_search *search);
bool search_has_found(const factor_search *search);

/* Once it is done: the factors between commas, the least first, each of them checked. */
const char *search_factors(const factor_search *search);

/* Once it is done: false if the gcd could not be had, or came out as no factor of M. */
bool search_check(const factor_search *search, failure *why);

void search_discard(factor_search *search); /* never waits; accepts NULL */
