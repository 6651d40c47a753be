/* Stage 1 of P-1: x = b^E, from the top bit of E down. The base b is 3, or the result of an earlier
 * stage 1 that is being taken to a higher bound.
 *
 * Gerbicz's check, in Li's form. Block k takes x to x^(2^L) b^c(k), where c(k) is the next L bits
 * of E. With d the product of the values before the blocks so far, and C the sum of their bits, d x
 * = d^(2^L) b^C. */
#pragma once

#include "mersenne/gerbicz.h"

enum { STAGE1_REGISTERS = GERBICZ_REGISTERS, STAGE1_SLOTS = 4 };

typedef struct {
    sequence sequence;
    mpz_ptr value; /* the earlier result, if there is one; and at the end this one */
    bool extends;
    mpz_t exponent;
    mpz_t sum; /* C after so many blocks */
    uint32_t summed_blocks;
} stage1;

/* `from` is the bound that `value` has, or 0. Close it even after a failure. */
bool stage1_open(stage1 *s, modulus m, uint64_t from, uint64_t b1, mpz_t value, failure *why);
void stage1_close(stage1 *s);

/* Whether going on from the earlier result is quicker than starting afresh. */
bool stage1_should_extend(uint64_t from, uint64_t b1);
