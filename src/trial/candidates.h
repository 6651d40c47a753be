/* The candidates of trial factoring, f = 2kp + 1, and the plain way to try them on the host.
 * kernels/trial/windows.cl has a picture of stretches, rows and windows. */
#pragma once

#include "engine/modulus.h"
#include "kernels/trial/reports.h"

enum { MOST_FACTOR_BITS = 95, MOST_SIEVE_BOUND = 1 << 21 };

typedef struct {
    uint32_t q;
    uint32_t reciprocal; /* -1 / (2p CLASS_PERIOD), modulo q */
} sieve_prime;

/* What is the same for all the candidates of one exponent. */
typedef struct {
    uint32_t p;
    uint32_t classes[CLASS_PERIOD], class_count; /* of k, that can hold a factor */
    sieve_prime *primes; /* none of which can be a factor itself, or a part of one */
    uint32_t prime_count;
} candidates;

void candidates_open(candidates *all, uint32_t p, uint32_t sieve_bound);
void candidates_close(candidates *all);
uint32_t primes_below(const candidates *all, uint64_t bound); /* of those that it has */

void candidate_of(mpz_t f, uint32_t p, const mpz_t k);
void first_k_above(mpz_t k, uint32_t p, uint32_t bits); /* whose f exceeds 2^bits; at least 1 */
uint32_t level_of(uint32_t p, const mpz_t k);           /* its f lies from 2^level to twice that */

/* GIMPS's credit for searching a level at so many k a second, in GHz-days a day. */
double daily_credit(uint32_t level, double k_a_second);

/* Consecutive k, all of one level. */
typedef struct {
    mpz_t first_k;
    uint64_t span;
    uint32_t rows, lines; /* a row has so many lines, which is a whole window's length */
    uint32_t prime_count; /* that its sieve takes */
    uint32_t challenge;
} stretch;

static inline uint32_t stretch_windows(const candidates *all, const stretch *s) {
    return s->rows * all->class_count;
}

/* How many of its k are in the classes, counted without its windows. */
uint64_t stretch_size(const candidates *all, const stretch *s);

typedef struct {
    uint64_t k; /* of its first candidate, from the stretch's first on */
    uint32_t length;
    uint32_t seal; /* as its report must have */
} window;

typedef struct {
    const candidates *all;
    const stretch *stretch;
    uint32_t first_class, first_f_bits;
} window_finder;

window_finder windows_of(const candidates *all, const stretch *s);
window window_numbered(const window_finder *finder, uint32_t number);
void window_candidate(mpz_t f, const candidates *all, const stretch *s, window w, uint32_t index);

/* What a digest is taken of. */
typedef enum { CENTRED_POWER, INVERSE_POWER } digest_form;

uint32_t digest_of(const mpz_t f, uint32_t p, digest_form form);

/* Sieves a window and takes its powers, with GMP. Hits are added to `hits`, unless that is NULL.
 * The witness is the last candidate. */
window_report window_by_definition(const candidates *all, const stretch *s, uint32_t number,
                                   digest_form form, stretch_report *hits);
