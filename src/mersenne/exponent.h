/* Numbers as people and other programs write them. */
#pragma once

#include "base/json_file.h"
#include "engine/modulus.h"

enum { MAX_FERMAT_INDEX = 30 };

#define PROTH_AND_RIESEL                                                                           \
    "cllucas takes k * 2^n + 1 and k * 2^n - 1 only for k = 1, so no Proth or Riesel numbers"

/* How a number is written. A bare exponent, as 9689, is of whatever form the caller expects. */
typedef enum {
    BARE_EXPONENT,
    MERSENNE_FORM, /* M9689 or 2^9689-1 */
    PLUS_ONE_FORM, /* 2^10513+1 */
    FERMAT_FORM,   /* F20, whose `value` is 20 */
    WAGSTAFF_FORM, /* W10501, which is (2^10501 + 1) / 3 */
} number_form;

/* Any whole number, in any of those forms. */
bool exponent_read_number(const char *text, number_form *form, uint64_t *value);

/* Accepts a Mersenne number's prime from 2 to MAX_EXPONENT. For a composite, the message names a
 * factor. */
bool exponent_parse(const char *text, uint32_t *exponent, failure *why);

/* What a kind of job takes besides those. */
typedef struct {
    bool may_be_composite;
    uint32_t most;       /* or 0 for MAX_EXPONENT */
    bool takes_plus_one; /* with any exponent */
} exponent_rule;

uint32_t exponent_limit(exponent_rule rule);

/* `form` comes as what a bare exponent means, and leaves as what the text has. */
bool number_parse(exponent_rule rule, const char *text, number_form *form, modulus *m,
                  failure *why);
bool form_check(exponent_rule rule, number_form form, failure *why);

/* As in PrimeNet's results: "exponent" for a Mersenne number, and otherwise "k", "b", "n" and "c".
 * The second gives no number if the object has neither. */
void number_put(json_t *object, modulus m);
modulus number_in(const json_t *object);

bool is_prime_exponent(uint32_t n);
uint32_t prime_at_or_below(uint32_t n); /* n >= 2 */
