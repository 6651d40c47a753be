/* The table of transform lengths for an arithmetic, and the exponents that each can hold. */
#pragma once

#include "engine/arithmetic/arithmetic.h"

enum { DEVICE_MIN_EXPONENT = 1000 };

/* The first length in the table that is greater than `words`, or 0. */
uint32_t length_after(const arithmetic *numbers, uint32_t words);

/* The shortest length that holds p; every p up to MAX_EXPONENT has one. */
uint32_t length_for(const arithmetic *numbers, uint32_t p);

/* The first length from `words` on that has room for sums of so many products, or 0. */
uint32_t length_for_sums(const arithmetic *numbers, uint32_t words, uint32_t p, uint32_t terms);

uint32_t length_max_exponent(const arithmetic *numbers, uint32_t words);
uint32_t length_most_forced_exponent(const arithmetic *numbers, uint32_t words); /* a little more */
uint32_t length_min_exponent(uint32_t words);

/* p, or if that is too much the most that the length holds. */
uint32_t length_exponent_at_most(const arithmetic *numbers, uint32_t words, uint32_t p);

/* The next length, if it could hold p and might cure round-off at this one; otherwise 0. */
uint32_t length_safer_than(const arithmetic *numbers, uint32_t words, uint32_t p);

/* This length, or the next if this has 11 layers, whose butterfly spills registers on most cards.
 * A test's planner steps over such a length itself, but factoring fixes its length beforehand. */
uint32_t length_for_factoring(const arithmetic *numbers, uint32_t words, uint32_t p);

/* This length, or the next with no large odd factor, whose butterfly would double the code. */
uint32_t length_quick_to_build(const arithmetic *numbers, uint32_t words, uint32_t p);

/* Whether a user may force this length for p. A slightly short one is allowed, since round-off
 * will move the test to a longer one if need be. */
bool length_check(const arithmetic *numbers, uint32_t words, uint32_t p, failure *why);
