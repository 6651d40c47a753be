#include "factoring/grid.h"

#include "base/memory.h"
#include "factoring/primes.h"

#include <math.h>
#include <strings.h>

const char *method_name(stage2_method method) {
    static const char *const NAMES[METHODS] = {"cheaper", "pairing", "polynomial"};
    return NAMES[method];
}

bool method_parse(const char *name, stage2_method *method, failure *why) {
    for (*method = 0; *method < METHODS; ++*method) {
        if (strcasecmp(name, method_name(*method)) == 0) return true;
    }
    return fail_input(why, "stage 2 has no method '%.40s'; use pairing, polynomial or cheaper",
                      name);
}

uint32_t d_choice(size_t i) {
    static const uint32_t PRIMORIALS[PRIMORIAL_COUNT] = {2, 6, 30, 210, 2310, 30030};
    return PRIMORIALS[i / MOST_MULTIPLE] * (uint32_t)(i % MOST_MULTIPLE + 1);
}

bool is_prime_to(uint64_t n, uint32_t d) { return mpn_gcd_1(&(mp_limb_t){n}, 1, d) == 1; }

uint32_t greatest_prime_in(uint32_t d) {
    uint32_t prime = 2;
    while (prime < d) {
        if (d % prime == 0) {
            d /= prime;
        } else {
            prime++;
        }
    }
    return prime;
}

uint32_t least_table(uint32_t d) {
    uint32_t totient = d;
    while (d > 1) {
        const uint32_t prime = greatest_prime_in(d);
        totient -= totient / prime;
        while (d % prime == 0) d /= prime;
    }
    return totient / 2;
}

static uint64_t nearest_step(const grid *s, uint64_t n) { return (n + s->d / 2) / s->d; }

/* The polynomial covers every number that is prime to D. If r is the least prime that D lacks, each
 * prime up to B2 / r has a multiple by a power of r among those above it. */
uint64_t grid_first_step(const grid *s) {
    uint32_t r = 3;
    while (!is_prime_to(r, s->d)) r += 2;
    return nearest_step(s, LARGER(s->above, s->method == METHOD_POLYNOMIAL ? s->b2 / r : 0) + 1);
}

uint64_t grid_steps(const grid *s) { return nearest_step(s, s->b2) + 1 - grid_first_step(s); }

bool grid_covers(const grid *s, uint64_t b1) {
    return s->d >= 4 && s->d % 2 == 0 && greatest_prime_in(s->d) <= b1 && s->b2 > s->above &&
           s->table >= least_table(s->d) && grid_steps(s) < UINT32_MAX;
}

/* A prime has table / least_table places for a partner, each prime with a chance of about
 * D / (phi(D) ln B2). The share that find one is a fit to counts from partners.c. */
double grid_paired_products(const grid *s) {
    const double least = least_table(s->d);
    const double partners = s->table / least * s->d / (2 * least * log((double)s->b2));
    return primes_estimate(s->above, s->b2) * (1 - partners / (partners + 0.6) / 2);
}

double grid_greatest_j(const grid *s) { return (double)s->table * s->d / (2 * least_table(s->d)); }
