#pragma once

#include "base/failure.h"

#include <stdint.h>

/* Any whole number, as 9689, M9689 or 2^9689-1. */
bool exponent_read_number(const char *text, uint64_t *value);

/* Accepts a prime from 2 to MAX_EXPONENT. For a composite, the message names a factor. */
bool exponent_parse(const char *text, uint32_t *exponent, failure *why);

/* What a kind of job takes besides those. */
typedef struct {
    bool may_be_composite;
    uint32_t most; /* or 0 for MAX_EXPONENT */
} exponent_rule;

uint32_t exponent_limit(exponent_rule rule);
bool exponent_parse_by(exponent_rule rule, const char *text, uint32_t *exponent, failure *why);

bool is_prime_exponent(uint32_t n);
uint32_t prime_at_or_below(uint32_t n); /* n >= 2 */
