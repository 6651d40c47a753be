#include "jobs/pminus1/grid.h"

#include "base/memory.h"
#include "engine/factoring.h"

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

/* The polynomial has n + 1 coefficients, and a batch needs 2n more values than it has steps. */
uint32_t grid_slots(const grid *s) {
    return FIRST_TABLE_SLOT +
           (s->method == METHOD_PAIRING ? s->table : 3 * s->table + 1 + s->batch);
}

uint32_t grid_terms(const grid *s) { return s->method == METHOD_PAIRING ? 2 : 2 * s->table + 1; }

bool grid_is_sound(const grid *s, uint64_t b1) {
    if (s->d < 4 || s->d % 2 != 0 || greatest_prime_in(s->d) > b1 || s->b2 <= s->above ||
        s->table > MOST_SLOTS || grid_slots(s) > MOST_SLOTS || grid_steps(s) >= UINT32_MAX)
        return false;
    if (s->method == METHOD_PAIRING) return s->table >= least_table(s->d);
    /* The first step reaches n values back, and x has no negative powers at hand. */
    return s->table == least_table(s->d) && s->batch > 0 && grid_first_step(s) >= s->table;
}
