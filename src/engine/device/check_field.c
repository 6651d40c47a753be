/* With N words, the factors obey the convolution's rule if 2^p step^N is 1, or modulo 2^p + 1 if it
 * is -1. Let 2^v be the power of 2 that p and N share. Then -1 must be a 2^v'th power, which it is
 * if 2^(v + 1) divides q - 1. */
#include "engine/device/check_field.h"

enum { WIDEST_PRIME = 1 << 30, PRIME_ROUNDS = 1 }; /* GMP's test is exact for these */

int64_t field_power(check_field f, int64_t base, int64_t exponent) {
    return small_power(base, exponent % (f.prime - 1) + f.prime - 1, f.prime);
}

int64_t carry_factor_of(check_field f) { return in_field(f, 1 - field_power(f, f.step, -1)); }

/* An nth root of x, or 0. It finds one if the order of x is prime to n. */
static int64_t root_of(check_field f, int64_t x, uint32_t n) {
    AUTO_INTEGER(order);
    AUTO_INTEGER(inverse);
    mpz_set_ui(order, (uint32_t)f.prime - 1);
    for (unsigned long common; (common = mpz_gcd_ui(NULL, order, n)) > 1;)
        mpz_divexact_ui(order, order, common);
    mpz_set_ui(inverse, n);
    mpz_invert(inverse, inverse, order);
    const int64_t root = field_power(f, x, (int64_t)mpz_get_ui(inverse));
    return field_power(f, root, n) == x ? root : 0;
}

/* A non-square has the full order in its part that is a power of 2. */
static int64_t root_of_minus_one(check_field f, uint32_t power_of_two) {
    int64_t base = 2;
    while (field_power(f, base, (f.prime - 1) / 2) == 1) base++;
    return field_power(f, base, (f.prime - 1) / 2 / power_of_two);
}

/* If p has all the length's factors of 2, those are taken out of both sides first. 0 for none. */
static int64_t negacyclic_step(check_field f, uint32_t p, uint32_t words) {
    const uint32_t twos = words & -words, shared = p % twos == 0 ? twos : 1;
    const int64_t target = root_of_minus_one(f, shared) * field_power(f, 2, -(int64_t)(p / shared));
    return root_of(f, in_field(f, target), words / shared);
}

/* A wrong product passes two times in q, so no prime will do that is below the usual one. */
uint32_t wide_prime_for(modulus m, uint32_t words) {
    const int64_t stride = 2LL << __builtin_ctz(m.exponent | words);
    for (int64_t q = WIDEST_PRIME - stride + 1; q > CHECK_PRIME; q -= stride) {
        if (mpz_probab_prime_p(MPZ_OF((uint64_t)q), PRIME_ROUNDS) &&
            negacyclic_step((check_field){q, 0}, m.exponent, words))
            return (uint32_t)q;
    }
    return 0;
}

check_field check_field_of(modulus m, uint32_t words, uint32_t wide_prime) {
    if (!wide_prime)
        return (check_field){CHECK_PRIME, root_of_two_power(words, -(int64_t)m.exponent)};
    return (check_field){wide_prime,
                         negacyclic_step((check_field){wide_prime, 0}, m.exponent, words)};
}
