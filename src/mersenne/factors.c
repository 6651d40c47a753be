#include "mersenne/factors.h"

#include <string.h>

bool divides_modulus(const mpz_t factor, modulus m) {
    AUTO_INTEGER(power);
    mpz_set_ui(power, 2);
    mpz_powm_ui(power, power, m.exponent, factor);
    integer_add(power, m.is_plus_one ? 1 : -1);
    return mpz_divisible_p(power, factor) && mpz_cmp_ui(factor, 1) > 0;
}

static bool multiply_factors(const char *factors, modulus m, mpz_t product, failure *why) {
    auto_free char *list = must_have(strdup(factors));
    AUTO_INTEGER(factor);
    mpz_set_ui(product, 1);
    for (char *rest = list; rest; mpz_mul(product, product, factor)) {
        const char *digits = strsep(&rest, ",");
        if (!parse_whole(digits, &(uint64_t){0}) || mpz_set_str(factor, digits, 10) != 0 ||
            mpz_cmp_ui(factor, 1) <= 0)
            return fail_input(why, "the known factor '%.80s' is not a whole number above 1",
                              digits);
        if (!divides_modulus(factor, m))
            return fail_input(why, "the known factors do not divide the number: %.80s is no factor",
                              digits);
    }
    return true;
}

bool factors_check(const char *factors, modulus m, failure *why) {
    AUTO_INTEGER(product);
    return multiply_factors(factors, m, product, why) &&
           (divides_modulus(product, m) ||
            fail_input(why, "the known factors \"%.80s\" do not divide the number: one is repeated",
                       factors)) &&
           (mpz_sizeinbase(product, 2) != m.exponent + m.is_plus_one ||
            fail_input(why, "the known factors \"%.80s\" leave no cofactor to test", factors));
}

void factors_multiply(const char *factors, modulus m, mpz_t product) {
    multiply_factors(factors, m, product, &(failure){0});
}

/* The order of 2 divides f - 1. If that is a multiple of 8, then 2 is a square, so twice it does.
 */
uint64_t factors_known_part(modulus m) {
    return (uint64_t)m.exponent * (m.is_plus_one && m.exponent % 4 == 0 ? 4 : 2);
}

json_t *factors_json(const char *factors) {
    json_t *list = json_array();
    for (const char *next = factors; *next; next += *next == ',') {
        const size_t size = strcspn(next, ",");
        must_have(json_array_append_new(list, json_stringn(next, size)) == 0 ? list : NULL);
        next += size;
    }
    return list;
}
