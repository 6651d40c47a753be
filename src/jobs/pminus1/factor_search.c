#include "jobs/pminus1/factor_search.h"

#include "base/task.h"
#include "factoring/primes.h"
#include "mersenne/factors.h"

#include <math.h>
#include <string.h>

enum { GREATEST_PRIME = 100000000, MOST_TRIES = 24 };

/* A stage 2 also covers numbers that are not prime, and some up to this far past B2. */
enum { MOST_OVERREACH = 400000 };

/* Half of the widest gap between primes up to there. */
enum { MOST_HALF_GAP = 110 };

typedef struct {
    mpz_srcptr number;
    uint64_t b1, b2;
    uint64_t greatest_power; /* of each prime up to B1 */
    mpz_t x, divisor;
} attempt;

/* Whether `value` is 1 modulo any factor. Those factors are then in `divisor`. */
static bool reveals(attempt *a, const mpz_t value) {
    mpz_sub_ui(a->divisor, value, 1);
    mpz_gcd(a->divisor, a->divisor, a->number);
    return mpz_cmp_ui(a->divisor, 1) > 0;
}

/* This and the next return the prime that revealed something, or 0. */
static uint64_t first_stage(attempt *a) {
    auto_prime_walk walk = primes_between(2, SMALLER(a->b1, GREATEST_PRIME));
    uint64_t q = 0;
    for (bool is_found = false; !is_found && (q = primes_next(&walk));) {
        for (uint64_t power = q; !is_found && power <= a->greatest_power; power *= q) {
            mpz_powm(a->x, a->x, MPZ_OF(q), a->number);
            is_found = reveals(a, a->x);
        }
    }
    return q;
}

static uint64_t second_stage(attempt *a) {
    mpz_t gaps[MOST_HALF_GAP + 1], value; /* x^(2k), and x^q */
    for (unsigned k = 0; k <= MOST_HALF_GAP; k++) {
        mpz_init(gaps[k]);
        mpz_powm_ui(gaps[k], a->x, 2UL * k, a->number);
    }
    mpz_init_set(value, a->x);
    auto_prime_walk walk = primes_between(3, SMALLER(a->b2, GREATEST_PRIME));
    uint64_t q = 0;
    for (uint64_t last = 1; (q = primes_next(&walk)); last = q) {
        mpz_mul(value, value, gaps[(q - last) / 2]);
        mpz_mod(value, value, a->number);
        if (reveals(a, value)) break;
    }
    mpz_clear(value);
    for (unsigned k = 0; k <= MOST_HALF_GAP; k++) mpz_clear(gaps[k]);
    return q;
}

/* If one prime reveals all the factors at once, the next try takes that prime first. If the base
 * has the same order modulo them all, the next try has another; 2 would be such a one. */
static bool find_divisor(mpz_t divisor, attempt a, uint64_t known) {
    mpz_srcptr number = a.number;
    mpz_t start;
    mpz_inits(a.x, a.divisor, NULL);
    mpz_init_set_ui(start, 3);
    uint64_t power = known;
    bool is_found = false;
    for (unsigned tries = 1; tries <= MOST_TRIES && power && !is_found; tries++) {
        mpz_powm(start, start, MPZ_OF(power), number);
        mpz_set(a.x, start);
        if (reveals(&a, start)) {
            mpz_set_ui(start, 2 * tries + 3);
            power = known;
        } else {
            power = first_stage(&a);
            if (!power) power = second_stage(&a);
        }
        is_found = power && mpz_cmp(a.divisor, number) < 0;
    }
    mpz_set(divisor, a.divisor);
    mpz_clears(a.x, a.divisor, start, NULL);
    return is_found;
}

typedef struct {
    uint64_t known; /* the part of f - 1 */
    bounds bounds;
} finder;

/* Each number that stage 2 covered has at most one prime above its square root. So bounds that are
 * widened thus reveal whatever it did. */
static bool part(mpz_t divisor, const mpz_t number, const void *context) {
    const finder *f = context;
    const uint64_t b1 = f->bounds.b1, b2 = f->bounds.b2;
    const uint64_t reach = SMALLER(b2 + MOST_OVERREACH, GREATEST_PRIME);
    const attempt as_given = {number, b1, b2, .greatest_power = b1},
                  widened = {number, LARGER(b1, (uint64_t)sqrt((double)reach)), reach,
                             .greatest_power = SMALLER(b1 * reach, UINT64_MAX / GREATEST_PRIME)};
    return find_divisor(divisor, as_given, f->known) ||
           (b2 > b1 && find_divisor(divisor, widened, f->known));
}

factor_list split_factor(const mpz_t found, modulus m, uint64_t b1, uint64_t b2) {
    factor_list list = {0};
    factor_list_add(&list, found);
    factor_list_split(&list, part, &(finder){factors_known_part(m), {b1, b2}});
    return list;
}

struct factor_search {
    task *task;
    modulus modulus;
    uint64_t b1, b2;
    mpz_t value;
    char *known; /* or NULL */
    bool is_sound;
    factor_text found;
};

static void compute(void *data) {
    factor_search *s = data;
    AUTO_INTEGER(cofactor);
    AUTO_INTEGER(common);
    cofactor_value(cofactor, s->modulus, s->known);
    mpz_gcd(common, s->value, cofactor);
    auto_factor_list parts = {0};
    if (mpz_cmp_ui(common, 1) > 0) parts = split_factor(common, s->modulus, s->b1, s->b2);
    s->is_sound = factor_list_write(&parts, s->modulus, cofactor, &s->found);
}

static void dispose(void *data) {
    factor_search *s = data;
    mpz_clear(s->value);
    free(s->known);
    free(s);
}

factor_search *search_start(const pminus1_input *input, const mpz_t value, unsigned less,
                            uint64_t b1, uint64_t b2) {
    factor_search *s = allocate(1, sizeof *s);
    *s = (factor_search){.modulus = input->modulus, .b1 = b1, .b2 = b2};
    mpz_init(s->value);
    mpz_sub_ui(s->value, value, less);
    s->known = input->factors ? must_have(strdup(input->factors)) : NULL;
    s->task = task_start(compute, s);
    return s;
}

bool search_is_done(const factor_search *search) { return task_is_done(search->task); }

bool search_has_found(const factor_search *search) {
    return search_is_done(search) && search->found.text[0];
}

const char *search_factors(const factor_search *search) { return search->found.text; }

bool search_check(const factor_search *search, failure *why) {
    return task_check(search->task, why) &&
           (search->is_sound || fail_no_factor(search->modulus, why));
}

void search_discard(factor_search *search) {
    if (search) task_abandon(search->task, dispose);
}
