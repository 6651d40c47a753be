/* A search for factors through a range of k, which believes nothing that it has not checked.
 *
 * Every window's report must bear the seal of the place that it was to have, and the windows must
 * add up to the range. The host tries each hit again, and a few of the witnesses. And from time to
 * time it *audits* a random window: it sieves that itself, and takes every power. A part of the
 * range counts as searched only once an audit has followed it. */
#pragma once

#include "factoring/finds.h"
#include "trial/searcher.h"

typedef struct search search;

/* Uses the arithmetic that the preferences name, or the faster. It serves `level` and some above.
 */
search *search_open(uint32_t p, uint32_t level, const engine_preferences *preferences,
                    failure *why);
void search_close(search *s); /* accepts NULL */
static inline void search_release(search **s) { search_close(*s); }
#define auto_search RELEASED_BY(search_release) search

const searcher *search_about(const search *s);

/* The k from `first` up to but not including `end`. Nothing may be under way. */
void search_aim(search *s, const mpz_t first, const mpz_t end);

typedef enum {
    SEARCH_GOES_ON,
    SEARCH_SETTLED, /* all that was begun is searched */
    SEARCH_FAULT,   /* a check has failed; only closing the search is left */
    SEARCH_LOST,    /* likewise the device */
} search_outcome;

/* Each gives the cause of a fault in `why`. The first takes some hundredths of a second, and
 * settles at the range's end. */
search_outcome search_advance(search *s, failure *why);
search_outcome search_settle(search *s, failure *why);

mpz_srcptr search_begun(const search *s);            /* the first k that is not yet queued */
mpz_srcptr search_searched(const search *s);         /* the first that is not yet searched */
const factor_list *search_divisors(const search *s); /* of M, so far; they may be composite */
double search_speed(const search *s);                /* in k a second; 0 at first */

/* Searches up to about so long from `first` on, within its level. */
bool search_for_a_time(search *s, const mpz_t first, double seconds, failure *why);
