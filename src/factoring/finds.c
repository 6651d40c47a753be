#include "factoring/finds.h"

#include "mersenne/factors.h"

#include <string.h>

enum { MOST_SPLIT_BITS = 4096, PRIMALITY_ROUNDS = 25, MOST_ANNOUNCED_BYTES = 120 };

/* No exponent below 2^32 has more different primes. */
enum { MOST_PRIMES = 9 };

static size_t primes_of(uint32_t n, uint32_t *primes) {
    size_t count = 0;
    for (uint32_t q = 2; q <= n / q; q++) {
        if (n % q == 0) primes[count++] = q;
        while (n % q == 0) n /= q;
    }
    if (n > 1) primes[count++] = n;
    return count;
}

static void multiply_by_number(mpz_t x, modulus m) {
    AUTO_INTEGER(shifted);
    mpz_mul_2exp(shifted, x, m.exponent);
    (m.is_plus_one ? mpz_add : mpz_sub)(x, shifted, x);
}

/* The primitive part of 2^n - 1 is the cyclotomic polynomial's value: the product of 2^(n/d) - 1
 * over the squarefree d that divide n, with those of an odd number of primes in the denominator. It
 * may share one factor with the others, which is the greatest prime of n. For 2^n + 1 it is the
 * same, with only the odd primes of n. */
void cofactor_value(mpz_t cofactor, modulus m, const char *known) {
    uint32_t primes[MOST_PRIMES];
    const size_t count =
        primes_of(m.is_plus_one ? m.exponent >> __builtin_ctz(m.exponent) : m.exponent, primes);
    AUTO_INTEGER(divisor);
    mpz_set_ui(cofactor, 1);
    mpz_set_ui(divisor, 1);
    for (uint32_t subset = 1u << count; subset-- > 0;) {
        uint32_t d = m.exponent;
        for (size_t i = 0; i < count; i++) d /= subset >> i & 1 ? primes[i] : 1;
        multiply_by_number(__builtin_parity(subset) ? divisor : cofactor,
                           (modulus){d, m.is_plus_one});
    }
    mpz_divexact(cofactor, cofactor, divisor);
    if (count > 0 && mpz_divisible_ui_p(cofactor, primes[count - 1]))
        mpz_divexact_ui(cofactor, cofactor, primes[count - 1]);
    if (!known) return;
    factors_multiply(known, m, divisor);
    mpz_gcd(divisor, divisor, cofactor);
    mpz_divexact(cofactor, cofactor, divisor);
}

void factor_list_add(factor_list *list, const mpz_t factor) {
    list->factors = grow(list->factors, list->count, sizeof *list->factors);
    mpz_init_set(list->factors[list->count++], factor);
}

void factor_list_free(factor_list *list) {
    for (size_t i = 0; i < list->count; i++) mpz_clear(list->factors[i]);
    free(list->factors);
    *list = (factor_list){0};
}

static int by_size(const void *a, const void *b) { return mpz_cmp(a, b); }

void factor_list_split(factor_list *list, factor_parter *part, const void *context) {
    AUTO_INTEGER(divisor);
    for (size_t i = 0; i < list->count; i++) {
        while (mpz_sizeinbase(list->factors[i], 2) <= MOST_SPLIT_BITS &&
               !mpz_probab_prime_p(list->factors[i], PRIMALITY_ROUNDS) &&
               part(divisor, list->factors[i], context)) {
            mpz_divexact(list->factors[i], list->factors[i], divisor);
            factor_list_add(list, divisor);
        }
    }
    if (list->count > 1) qsort(list->factors, list->count, sizeof *list->factors, by_size);
}

/* A factor that has no room is left out; it would have over a thousand digits. */
bool factor_list_write(const factor_list *list, modulus m, const mpz_t cofactor, factor_text *out) {
    out->text[0] = '\0';
    for (size_t i = 0; i < list->count; i++) {
        const size_t used = strlen(out->text), room = sizeof out->text - used;
        if (mpz_cmp(list->factors[i], cofactor) == 0) continue;
        if (!divides_modulus(list->factors[i], m)) return false;
        if (mpz_sizeinbase(list->factors[i], 10) + 2 <= room)
            gmp_snprintf(out->text + used, room, "%s%Zd", used ? "," : "", list->factors[i]);
    }
    return true;
}

bool fail_no_factor(modulus m, failure *why) {
    return fail(
        why, "a gcd with %s came out as no factor of it; test this machine's processor and memory",
        modulus_name(m).text);
}

label factors_summary(const char *factors) {
    if (!factors[0]) return label_of("no factor");
    if (strlen(factors) > MOST_ANNOUNCED_BYTES) return label_of("factors in the results file");
    return label_of("factor%s %s", strchr(factors, ',') ? "s" : "", factors);
}
