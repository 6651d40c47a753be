#include "factoring/primes.h"

#include "base/memory.h"
#include "engine/modulus.h"

#include <math.h>
#include <stdlib.h>

static const uint32_t PRODUCT_MODULUS = 4294967291; /* above any B1, and twice any p */

/* A prime comes once for each k with prime^k <= B1. */
static void multiply_primorials(mpz_t e, uint64_t known, uint64_t b1) {
    AUTO_INTEGER(root);
    AUTO_INTEGER(primorial);
    mpz_set(e, MPZ_OF(b1 ? known : 1));
    for (unsigned k = 63; k > 0; k--) {
        mpz_set(root, MPZ_OF(b1));
        mpz_root(root, root, k);
        mpz_primorial_ui(primorial, mpz_get_ui(root));
        mpz_mul(e, e, primorial);
    }
}

/* The greatest power of the prime that does not exceed the bound. */
static uint64_t prime_power_within(uint64_t prime, uint64_t bound) {
    uint64_t power = 1;
    while (power <= bound / prime) power *= prime;
    return power;
}

static uint64_t remainder_by_sieve(uint64_t known, uint64_t from, uint64_t b1) {
    uint64_t remainder = from ? 1 : known % PRODUCT_MODULUS;
    auto_prime_walk walk = primes_between(2, b1);
    for (uint64_t q = 0; (q = primes_next(&walk));)
        remainder =
            remainder * (prime_power_within(q, b1) / prime_power_within(q, from)) % PRODUCT_MODULUS;
    return remainder;
}

bool smooth_exponent(mpz_t e, uint64_t known, uint64_t from, uint64_t b1, failure *why) {
    AUTO_INTEGER(earlier);
    multiply_primorials(e, known, b1);
    multiply_primorials(earlier, known, from);
    mpz_divexact(e, e, earlier);
    return mpz_fdiv_ui(e, PRODUCT_MODULUS) == remainder_by_sieve(known, from, b1) ||
           fail(why, "the exponent of stage 1 came out differently in two ways; test this "
                     "machine's processor and memory");
}

enum { WALK_WINDOW = 1 << 18 };

/* After 2 and 3, only 6k - 1 and 6k + 1 can be prime. */
static uint64_t next_divisor(uint64_t d) { return d + (d == 2 ? 1 : d % 6 == 1 ? 4 : 2); }

bool *primes_sieve(uint64_t first, size_t count) {
    bool *is_prime = allocate(count, sizeof *is_prime);
    const uint64_t end = first + count;
    for (uint64_t n = LARGER(first, 2); n < end; n++) is_prime[n - first] = true;
    for (uint64_t d = 2; d * d < end; d = next_divisor(d)) {
        for (uint64_t n = LARGER(d, DIVIDE_UP(first, d)) * d; n < end; n += d)
            is_prime[n - first] = false;
    }
    return is_prime;
}

prime_walk primes_between(uint64_t first, uint64_t last) {
    return (prime_walk){.next = first, .last = last};
}

uint64_t primes_next(prime_walk *walk) {
    for (; walk->next <= walk->last; walk->next++) {
        if (!walk->sieved || walk->next == walk->sieved_from + WALK_WINDOW) {
            free(walk->sieved);
            walk->sieved_from = walk->next;
            walk->sieved =
                primes_sieve(walk->next, SMALLER(WALK_WINDOW, walk->last - walk->next + 1));
        }
        if (walk->sieved[walk->next - walk->sieved_from]) return walk->next++;
    }
    return 0;
}

void primes_close(prime_walk *walk) { free(walk->sieved); }

static double primes_up_to(double n) { return n / fmax(log(n + 1) - 1.08, 2); }

double primes_estimate(uint64_t above, uint64_t last) {
    return primes_up_to((double)last) - primes_up_to((double)above);
}
