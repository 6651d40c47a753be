/* Residues modulo M = 2^p - 1 on the host. Arguments may be the same variable. */
#ifndef CLLUCAS_ENGINE_RESIDUE_H
#define CLLUCAS_ENGINE_RESIDUE_H

#include "base/files.h"
#include "engine/check_prime.h"

#include <gmp.h>

/* An operand of 64 bits that lasts to the end of the block. GMP's _ui and _si functions take a
 * long, which has 32 bits on Windows. */
#define MPZ_OF(number) mpz_roinit_n((mpz_t){0}, &(mp_limb_t){number}, 1)
_Static_assert(GMP_NUMB_BITS == 64, "a limb holds a uint64_t");

void integer_add(mpz_t x, int64_t small); /* not reduced */

void residue_modulus(mpz_t modulus, uint32_t p);

/* Brings any integer into 0 <= x < M. */
void residue_reduce(mpz_t x, uint32_t p);
small_residue residue_divide(mpz_t x, uint32_t p); /* and returns the quotient modulo q */

void residue_add(mpz_t x, int64_t small, uint32_t p);

/* result = x * 2^bits, a rotation within p bits, for bits <= p. False if it fails the exact check.
 */
bool residue_shift(mpz_t result, const mpz_t x, uint32_t bits, uint32_t p);

/* The shift of a value after `squarings` more: shift * 2^squarings mod p. */
uint32_t shift_after_squarings(uint32_t shift, uint32_t squarings, uint32_t p);

bool residue_equals(const mpz_t x, int64_t small, uint32_t p);
uint64_t residue_low_bits(const mpz_t x);
void residue_random(mpz_t x, uint32_t p, uint64_t seed);

/* The form in which GIMPS stores a residue: ceil(p / 8) bytes, lowest first. */
static inline size_t residue_size(uint32_t p) { return ((size_t)p + 7) / 8; }
bytes residue_to_bytes(const mpz_t x, uint32_t p);

/* False if the bytes have more than p bits. All ones means zero. */
bool residue_from_bytes(mpz_t x, const uint8_t *data, uint32_t p);

#endif
