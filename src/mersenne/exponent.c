#include "mersenne/exponent.h"

#include "engine/engine.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

bool is_prime_exponent(uint32_t n) {
    const mp_limb_t limb = n;
    mpz_t number;
    return mpz_probab_prime_p(mpz_roinit_n(number, &limb, 1), 1) > 0; /* exact below 2^64 */
}

bool exponent_read_number(const char *text, number_form *form, uint64_t *value) {
    const int letter = toupper((unsigned char)*text);
    char digits[64], sign = 0;
    int end = 0;
    if (sscanf(text, "2^%63[0-9] %c 1%n", digits, &sign, &end) == 2 && end && !text[end]) {
        *form = sign == '+' ? PLUS_ONE_FORM : MERSENNE_FORM;
        return (sign == '+' || sign == '-') && parse_whole(digits, value);
    }
    *form = letter == 'M'   ? MERSENNE_FORM
            : letter == 'F' ? FERMAT_FORM
            : letter == 'W' ? WAGSTAFF_FORM
                            : BARE_EXPONENT;
    return parse_whole(text + (*form != BARE_EXPONENT), value);
}

uint32_t exponent_limit(exponent_rule rule) { return rule.most ? rule.most : MAX_EXPONENT; }

bool exponent_parse(const char *text, uint32_t *exponent, failure *why) {
    modulus m = {0};
    const bool is_read =
        number_parse((exponent_rule){0}, text, &(number_form){MERSENNE_FORM}, &m, why);
    *exponent = m.exponent;
    return is_read;
}

bool form_check(exponent_rule rule, number_form form, failure *why) {
    return form < PLUS_ONE_FORM || rule.takes_plus_one ||
           fail_input(why, "this is for Mersenne numbers only; 2^n + 1 can have a PRP test, as in "
                           "PRP=1,2,n,1, or P-1 or ECM");
}

static bool check_prime(uint32_t exponent, number_form form, failure *why) {
    if (form == WAGSTAFF_FORM && exponent == 2)
        return fail_input(why, "a Wagstaff number needs an odd prime, which 2 is not");
    if (is_prime_exponent(exponent)) return true;
    uint32_t factor = 2;
    while (exponent % factor != 0) factor++;
    const label number = label_of(form == WAGSTAFF_FORM ? "(2^%u + 1) / 3" : "2^%u - 1", exponent);
    return fail_input(why, "exponent %u is not prime (%u divides it), so neither is %s", exponent,
                      factor, number.text);
}

bool number_parse(exponent_rule rule, const char *text, number_form *form, modulus *m,
                  failure *why) {
    number_form written = BARE_EXPONENT;
    uint64_t value = 0;
    const bool is_read = exponent_read_number(text, &written, &value);
    if (is_read && written != BARE_EXPONENT) *form = written;
    const bool needs_prime =
        *form == WAGSTAFF_FORM || (*form < PLUS_ONE_FORM && !rule.may_be_composite);
    const char *wanted = needs_prime ? "a prime" : "a number";
    if (!is_read && strchr(text, '*'))
        return fail_input(why, "'%.40s' is not supported: " PROTH_AND_RIESEL, text);
    if (!is_read)
        return fail_input(why, "'%.40s' is not an exponent; give %s from 2 to %u in digits", text,
                          wanted, exponent_limit(rule));
    if (!form_check(rule, *form, why)) return false;
    if (*form == FERMAT_FORM) {
        if (value < 1 || value > MAX_FERMAT_INDEX)
            return fail_input(why, "%.40s is out of range; give F1 to F%d", text, MAX_FERMAT_INDEX);
        value = UINT64_C(1) << value;
    }
    if (value < 2 || value > exponent_limit(rule))
        return fail_input(why, "exponent %.40s is out of range; give %s from 2 to %u", text, wanted,
                          exponent_limit(rule));
    *m = (modulus){(uint32_t)value, *form >= PLUS_ONE_FORM};
    return !needs_prime || check_prime(m->exponent, *form, why);
}

void number_put(json_t *object, modulus m) {
    if (!m.is_plus_one) {
        json_put(object, "exponent", json_integer(m.exponent));
        return;
    }
    json_put(object, "k", json_integer(1));
    json_put(object, "b", json_integer(2));
    json_put(object, "n", json_integer(m.exponent));
    json_put(object, "c", json_integer(1));
}

modulus number_in(const json_t *object) {
    const bool is_plus_one = json_number_in(object, "k") == 1 && json_number_in(object, "b") == 2 &&
                             json_number_in(object, "c") == 1;
    const double exponent = json_number_in(object, is_plus_one ? "n" : "exponent");
    return exponent >= 1 && exponent <= UINT32_MAX ? (modulus){(uint32_t)exponent, is_plus_one}
                                                   : (modulus){0};
}

uint32_t prime_at_or_below(uint32_t n) {
    while (!is_prime_exponent(n)) n--;
    return n;
}
