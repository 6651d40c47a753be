#pragma once

#include "base/failure.h"

#include <stdint.h>

/* Any whole number, as 9689, M9689 or 2^9689-1. */
bool exponent_read_number(const char *text, uint64_t *value);

/* Accepts a prime from 2 to MAX_EXPONENT. For a composite, the message names a factor. */
bool exponent_parse(const char *text, uint32_t *exponent, failure *why);

bool exponent_parse_any(const char *text, uint32_t *exponent, failure *why); /* a composite too */

bool is_prime_exponent(uint32_t n);
uint32_t prime_at_or_below(uint32_t n); /* n >= 2 */
