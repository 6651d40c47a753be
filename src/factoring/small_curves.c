/* Stage 1 of ECM on the host, with a gcd after every prime, to part factors that were found
 * together. Such a number is short, so the plainest method serves: Montgomery's ladder on
 * B y^2 = x^3 + A x^2 + x, where a point is x alone, as X / Z. */
#include "factoring/finds.h"
#include "factoring/primes.h"

/* The work allowed, as the sum of all the curves' B1 times the number's limbs. */
enum { FIRST_B1 = 50, MOST_WORK = 4000000 };

typedef struct {
    mpz_t x, z;
} point;

typedef struct {
    mpz_srcptr number;
    unsigned long quarter; /* (A + 2) / 4 */
    point base, low, high;
    mpz_t u, v, w;
} curve;

static void multiply(const curve *c, mpz_t product, const mpz_t a, const mpz_t b) {
    mpz_mul(product, a, b);
    mpz_tdiv_r(product, product, c->number);
}

/* sum += twice, and twice += twice, for two points that differ by the base. */
static void ladder_step(curve *c, point *twice, point *sum) {
    mpz_add(c->u, twice->x, twice->z);
    mpz_sub(c->v, twice->x, twice->z);
    mpz_add(c->w, sum->x, sum->z);
    mpz_sub(sum->z, sum->x, sum->z);
    multiply(c, c->w, c->w, c->v);
    multiply(c, sum->z, sum->z, c->u);
    mpz_add(sum->x, sum->z, c->w);
    mpz_sub(sum->z, sum->z, c->w);
    mpz_mul(sum->x, sum->x, sum->x);
    mpz_mul(sum->z, sum->z, sum->z);
    multiply(c, sum->x, sum->x, c->base.z);
    multiply(c, sum->z, sum->z, c->base.x);

    multiply(c, c->u, c->u, c->u);
    multiply(c, c->v, c->v, c->v);
    multiply(c, twice->x, c->u, c->v);
    mpz_sub(c->w, c->u, c->v);
    mpz_addmul_ui(c->v, c->w, c->quarter);
    multiply(c, twice->z, c->w, c->v);
}

static void multiply_base(curve *c, uint64_t k) {
    mpz_set_ui(c->low.x, 1);
    mpz_set_ui(c->low.z, 0);
    mpz_set(c->high.x, c->base.x);
    mpz_set(c->high.z, c->base.z);
    for (int bit = 63 - __builtin_clzll(k); bit >= 0; bit--) {
        if (k >> bit & 1) {
            ladder_step(c, &c->high, &c->low);
        } else {
            ladder_step(c, &c->low, &c->high);
        }
    }
    mpz_swap(c->base.x, c->low.x);
    mpz_swap(c->base.z, c->low.z);
}

/* Sets the divisor to the first gcd above 1, or to 1. */
static void run_curve(curve *c, uint64_t b1, mpz_t divisor) {
    auto_prime_walk walk = primes_between(2, b1);
    mpz_set_ui(c->base.x, 2);
    mpz_set_ui(c->base.z, 1);
    for (uint64_t q = 0; (q = primes_next(&walk));) {
        for (uint64_t power = q; power <= b1; power *= q) {
            multiply_base(c, q);
            mpz_gcd(divisor, c->base.z, c->number);
            if (mpz_cmp_ui(divisor, 1) > 0) return;
        }
    }
}

bool part_by_curves(mpz_t divisor, const mpz_t number, const void *context) {
    (void)context;
    curve c = {.number = number, .quarter = 2};
    mpz_inits(c.base.x, c.base.z, c.low.x, c.low.z, c.high.x, c.high.z, c.u, c.v, c.w, NULL);
    bool is_parted = false;
    for (uint64_t b1 = FIRST_B1, work = 0; !is_parted && work < MOST_WORK; b1 += 10, c.quarter++) {
        run_curve(&c, b1, divisor);
        is_parted = mpz_cmp_ui(divisor, 1) > 0 && mpz_cmp(divisor, number) < 0;
        work += b1 * mpz_size(number);
    }
    mpz_clears(c.base.x, c.base.z, c.low.x, c.low.z, c.high.x, c.high.z, c.u, c.v, c.w, NULL);
    return is_parted;
}
