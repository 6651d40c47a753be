#include "engine/check_prime.h"

#include <stdbool.h>

enum { ORDER_OF_TWO = (CHECK_PRIME - 1) / 2 };

int64_t small_power(int64_t base, int64_t exponent, int64_t modulus) {
    int64_t result = 1;
    for (base %= modulus; exponent > 0; exponent /= 2, base = base * base % modulus) {
        if (exponent % 2) result = result * base % modulus;
    }
    return result;
}

small_residue integer_mod_q(const mpz_t x) { return (small_residue)mpz_fdiv_ui(x, CHECK_PRIME); }

/* Exponents of 2 count modulo its order. That is a prime, so 1 / n is a power of n. */
small_residue root_of_two_power(uint32_t n, int64_t k) {
    const int64_t inverse_of_n = small_power(n, ORDER_OF_TWO - 2, ORDER_OF_TWO);
    return small_power(2, (k % ORDER_OF_TWO + ORDER_OF_TWO) * inverse_of_n % ORDER_OF_TWO,
                       CHECK_PRIME);
}

subtrahend subtrahend_at(uint32_t shift, uint32_t exponent, uint32_t n) {
    const uint32_t place = (uint32_t)((uint64_t)shift * n % exponent);
    return (subtrahend){place, exponent, root_of_two_power(n, place),
                        root_of_two_power(n, -(int64_t)exponent)};
}

small_residue subtrahend_after_squaring(subtrahend *s) {
    const bool wraps = 2 * s->place >= s->exponent;
    s->place = 2 * s->place - (wraps ? s->exponent : 0);
    s->power = mod_q(s->power * s->power * (wraps ? s->wrap : 1));
    return mod_q(2 * s->power);
}
