/* Exponents as people type them: 9689, M9689 or 2^9689-1, a range such as 9000-10000 for all its
 * primes, or several of these between commas. Likewise 2^10513+1, W10501, F20 and F5-F12. One list
 * has one form of number. */
#pragma once

#include "base/memory.h"
#include "mersenne/exponent.h"

#include <stdint.h>
#include <stdlib.h>

/* Begin with a zeroed one. */
typedef struct {
    uint32_t *exponents;
    size_t count;
    exponent_rule rule; /* a range is its primes, whatever this says */
    number_form form;   /* at first what a bare exponent means; F20 counts as PLUS_ONE_FORM */
} exponent_list;

static inline void exponent_list_free(exponent_list *list) { free(list->exponents); }
#define auto_exponent_list RELEASED_BY(exponent_list_free) exponent_list

static inline modulus exponent_list_number(const exponent_list *list, size_t index) {
    return (modulus){list->exponents[index], list->form >= PLUS_ONE_FORM};
}

bool exponent_list_append(exponent_list *list, uint32_t exponent, failure *why);
bool exponent_list_add(exponent_list *list, const char *word, failure *why);

bool exponent_list_is_of_fermat_numbers(const exponent_list *list);

/* The known factors that the user has given, if any, with a Wagstaff number's 3. The caller frees
 * them; NULL is none. */
char *exponent_list_factors(const exponent_list *list, const char *given);
