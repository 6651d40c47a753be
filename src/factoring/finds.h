/* From a gcd to the factors that are reported. */
#pragma once

#include "engine/modulus.h"

/* The part of M whose factors are news: M without its known factors, which may be NULL, and without
 * its algebraic ones, which are those that it shares with a smaller 2^d - 1 or 2^d + 1. */
void cofactor_value(mpz_t cofactor, modulus m, const char *known);

/* Begin with a zeroed one. */
typedef struct {
    mpz_t *factors;
    size_t count;
} factor_list;

void factor_list_add(factor_list *list, const mpz_t factor);
void factor_list_free(factor_list *list);
#define auto_factor_list RELEASED_BY(factor_list_free) factor_list

/* Seeks a proper divisor of a composite number, for some seconds at most. */
typedef bool factor_parter(mpz_t divisor, const mpz_t number, const void *context);

/* Parts each composite in the list as far as it will go, and sorts them, the least first. */
void factor_list_split(factor_list *list, factor_parter *part, const void *context);

/* A parter by elliptic curves, for any number. It finds a factor of up to 15 digits almost surely.
 * It needs no context. */
factor_parter part_by_curves;

typedef struct {
    char text[4096]; /* between commas; empty if there are none */
} factor_text;

/* Writes out the list, and checks each against M; false if one is no factor. All that was left of M
 * is no news, unless it has come apart. */
bool factor_list_write(const factor_list *list, modulus m, const mpz_t cofactor, factor_text *out);

bool fail_no_factor(modulus m, failure *why); /* after that check has failed */

label factors_summary(const char *factors); /* for people: "no factor", or "factors 23,89" */
