/* Exponents as people type them: 9689, M9689 or 2^9689-1, a range such as 9000-10000 for all its
 * primes, or several of these between commas. */
#pragma once

#include "base/failure.h"

#include <stddef.h>
#include <stdint.h>

/* Begin with a zeroed one, and free `exponents`. */
typedef struct {
    uint32_t *exponents;
    size_t count;
} exponent_list;

bool exponent_list_add(exponent_list *list, const char *word, failure *why);
