/* Exponents as people type them: 9689, M9689 or 2^9689-1, a range such as 9000-10000 for all its
 * primes, or several of these between commas. */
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
} exponent_list;

static inline void exponent_list_free(exponent_list *list) { free(list->exponents); }
#define auto_exponent_list RELEASED_BY(exponent_list_free) exponent_list

bool exponent_list_append(exponent_list *list, uint32_t exponent, failure *why);
bool exponent_list_add(exponent_list *list, const char *word, failure *why);
