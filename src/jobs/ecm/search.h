/* The gcd that ends a cohort's stage, on another thread. One gcd serves all its curves, and they
 * are told apart only after a find. */
#pragma once

#include "factoring/finds.h"
#include "jobs/ecm/curves.h"

typedef struct curve_search curve_search;

/* A search takes copies of all this. */
typedef struct {
    modulus modulus;
    const char *known; /* factors, or NULL */
    uint32_t count;
    mpz_srcptr values, less; /* a factor divides value - less; `less` may be NULL */

    /* If B1 is not 0, those two are Z and Y after stage 1, and lines for GMP-ECM are wanted. */
    uint64_t export_b1;
    curve_family family;
    const uint64_t *sigmas;
} search_order;

typedef struct {
    factor_text factors; /* that any curve has found, each of them checked */
    uint32_t lucky;      /* the first curve that has found the greatest */
    char *lines;         /* for GMP-ECM, if they were wanted and nothing was found; or NULL */
} search_finding;

curve_search *curve_search_start(const search_order *order);
bool curve_search_is_done(const curve_search *search);
bool curve_search_has_found(const curve_search *search);

/* Once it is done. NULL if the gcd could not be had, or came out as no factor of M. */
const search_finding *curve_search_finding(const curve_search *search, failure *why);

void curve_search_discard(curve_search *search); /* never waits; accepts NULL */
