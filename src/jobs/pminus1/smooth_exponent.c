#include "jobs/pminus1/smooth_exponent.h"

#include "engine/residue.h"
#include "jobs/pminus1/primes.h"

static const uint32_t PRODUCT_MODULUS = 4294967291; /* above any B1 and any p */

/* A prime comes once for each k with prime^k <= B1. */
static void multiply_primorials(mpz_t e, uint32_t p, uint64_t b1) {
    mpz_t root, primorial;
    mpz_inits(root, primorial, NULL);
    mpz_set_ui(e, b1 ? 2 * p : 1);
    for (unsigned k = 63; k > 0; k--) {
        mpz_set(root, MPZ_OF(b1));
        mpz_root(root, root, k);
        mpz_primorial_ui(primorial, mpz_get_ui(root));
        mpz_mul(e, e, primorial);
    }
    mpz_clears(root, primorial, NULL);
}

static uint64_t remainder_by_sieve(uint32_t p, uint64_t from, uint64_t b1) {
    uint64_t remainder = from ? 1 : 2 * p;
    prime_walk walk = primes_between(2, b1);
    for (uint64_t q = 0; (q = primes_next(&walk));)
        remainder =
            remainder * (prime_power_within(q, b1) / prime_power_within(q, from)) % PRODUCT_MODULUS;
    primes_close(&walk);
    return remainder;
}

bool smooth_exponent(mpz_t e, uint32_t p, uint64_t from, uint64_t b1, failure *why) {
    mpz_t earlier;
    mpz_init(earlier);
    multiply_primorials(e, p, b1);
    multiply_primorials(earlier, p, from);
    mpz_divexact(e, e, earlier);
    mpz_clear(earlier);
    return mpz_fdiv_ui(e, PRODUCT_MODULUS) == remainder_by_sieve(p, from, b1) ||
           fail(why, "the exponent of P-1's stage 1 came out differently in two ways; test this "
                     "machine's processor and memory");
}
