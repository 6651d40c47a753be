/* The number that a job is about, M = 2^p - 1: its names, and its residues on the host. Arguments
 * may be the same variable. */
#pragma once

#include "base/files.h"
#include "base/text.h"
#include "engine/check_prime.h"

typedef struct {
    uint32_t exponent; /* 0 for no number */
} modulus;

#define MODULUS_FOLDER_START "cllucas-"

static inline bool modulus_equals(modulus a, modulus b) { return a.exponent == b.exponent; }

label modulus_name(modulus m);               /* for people: M9689 */
path modulus_folder(modulus m);              /* of its jobs' files: cllucas-9689 */
modulus modulus_of_folder(const char *name); /* no number, if that is no such folder's name */
void modulus_value(mpz_t value, modulus m);

/* Declares an integer that is 0 at first, and is cleared when its block is left. */
static inline void integer_clear(mpz_t *x) { mpz_clear(*x); }
#define AUTO_INTEGER(name)                                                                         \
    RELEASED_BY(integer_clear) mpz_t name;                                                         \
    mpz_init(name)

/* An operand of 64 bits that lasts to the end of the block. GMP's _ui and _si functions take a
 * long, which has 32 bits on Windows. */
#define MPZ_OF(number) mpz_roinit_n((mpz_t){0}, &(mp_limb_t){number}, 1)

void integer_add(mpz_t x, int64_t small); /* not reduced */

/* Brings any integer into 0 <= x < M. */
void residue_reduce(mpz_t x, modulus m);
small_residue residue_divide(mpz_t x, modulus m); /* and returns the quotient modulo q */

void residue_add(mpz_t x, int64_t small, modulus m);

/* A shift is a power of 2 that a residue is multiplied by. Since 2^p = 1, shifts count modulo p. */
uint32_t shift_of_product(uint32_t a, uint32_t b, modulus m);
uint32_t shift_undoing(uint32_t shift, modulus m);
uint32_t shift_after_squarings(uint32_t shift, uint32_t squarings, modulus m);

/* result = x * 2^shift, which is a rotation within p bits. False if it fails the exact check. */
bool residue_shift(mpz_t result, const mpz_t x, uint32_t shift, modulus m);

bool residue_equals(const mpz_t x, int64_t small, modulus m);
uint64_t residue_low_bits(const mpz_t x);
void residue_random(mpz_t x, modulus m, uint64_t seed);

/* The form in which GIMPS stores a residue: ceil(p / 8) bytes, lowest first. */
static inline size_t residue_size(modulus m) { return ((size_t)m.exponent + 7) / 8; }
bytes residue_to_bytes(const mpz_t x, modulus m);

/* False if the bytes have more than p bits. All ones means zero. */
bool residue_from_bytes(mpz_t x, const uint8_t *data, modulus m);
