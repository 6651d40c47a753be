#include "mersenne/exponent.h"

#include "engine/engine.h"

#include <ctype.h>
#include <stdio.h>

bool is_prime_exponent(uint32_t n) {
    const mp_limb_t limb = n;
    mpz_t number;
    return mpz_probab_prime_p(mpz_roinit_n(number, &limb, 1), 1) > 0; /* exact below 2^64 */
}

bool exponent_read_number(const char *text, uint64_t *value) {
    char digits[64];
    int end = 0;
    if (toupper((unsigned char)*text) == 'M') return parse_whole(text + 1, value);
    if (sscanf(text, "2^%63[0-9] - 1%n", digits, &end) == 1 && !text[end])
        return parse_whole(digits, value);
    return parse_whole(text, value);
}

uint32_t exponent_limit(exponent_rule rule) { return rule.most ? rule.most : MAX_EXPONENT; }

bool exponent_parse(const char *text, uint32_t *exponent, failure *why) {
    return exponent_parse_by((exponent_rule){0}, text, exponent, why);
}

bool exponent_parse_by(exponent_rule rule, const char *text, uint32_t *exponent, failure *why) {
    const char *wanted = rule.may_be_composite ? "a number" : "a prime";
    uint64_t value = 0;
    if (!exponent_read_number(text, &value)) {
        return fail_input(why, "'%.40s' is not an exponent; give %s from 2 to %u in digits", text,
                          wanted, exponent_limit(rule));
    }
    if (value < 2 || value > exponent_limit(rule)) {
        return fail_input(why, "exponent %.40s is out of range; give %s from 2 to %u", text, wanted,
                          exponent_limit(rule));
    }
    *exponent = (uint32_t)value;
    if (rule.may_be_composite || is_prime_exponent(*exponent)) return true;
    uint32_t factor = 2;
    while (*exponent % factor != 0) factor++;
    return fail_input(why, "exponent %u is not prime (%u divides it), so neither is 2^%u - 1",
                      *exponent, factor, *exponent);
}

uint32_t prime_at_or_below(uint32_t n) {
    while (!is_prime_exponent(n)) n--;
    return n;
}
