/* The number that a job is about, M = 2^p - 1 or 2^p + 1: its names, and its residues on the host.
 * Arguments may be the same variable. */
#pragma once

#include "base/files.h"
#include "base/text.h"
#include "engine/check_prime.h"

typedef struct {
    uint32_t exponent; /* 0 for no number */
    bool is_plus_one;
} modulus;

#define MODULUS_FOLDER_START "cllucas-"

static inline modulus mersenne_number(uint32_t p) { return (modulus){p, false}; }

static inline bool modulus_equals(modulus a, modulus b) {
    return a.exponent == b.exponent && a.is_plus_one == b.is_plus_one;
}

/* No test applies to 2^2 - 1 or to 2^3 + 1, in which powers of 3 become zero. */
static inline bool is_power_of_three(modulus m) { return m.exponent == 2u + m.is_plus_one; }

static inline bool is_fermat(modulus m) {
    return m.is_plus_one && (m.exponent & (m.exponent - 1)) == 0;
}

label modulus_name(modulus m);        /* for people: M9689, F20 or 2^10501+1 */
label modulus_in_brackets(modulus m); /* as clLucas's lines have it: M( 9689 ) */
label modulus_formula(modulus m);     /* 2^9689-1 */
label modulus_key(modulus m);         /* in the names of files, and in keys: 9689 or 10501+1 */
path modulus_folder(modulus m);       /* of its jobs' files: cllucas-9689 */
modulus modulus_of_folder(const char *name); /* no number, if that is no such folder's name */
void modulus_value(mpz_t value, modulus m);
small_residue modulus_mod_q(modulus m);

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

/* A shift is a power of 2 that a residue is multiplied by. Since 2^p = 1, shifts count modulo p.
 * Modulo 2^p + 1 nothing is shifted, and every shift is 0. */
uint32_t shift_from_seed(uint64_t seed, modulus m); /* any of those that there are */
uint32_t shift_other_than(uint32_t shift, uint64_t seed, modulus m); /* if there is another */
uint32_t shift_of_product(uint32_t a, uint32_t b, modulus m);
uint32_t shift_undoing(uint32_t shift, modulus m);
uint32_t shift_after_squarings(uint32_t shift, uint32_t squarings, modulus m);

/* result = x * 2^shift, which is a rotation within p bits. False if it fails the exact check. */
bool residue_shift(mpz_t result, const mpz_t x, uint32_t shift, modulus m);

bool residue_equals(const mpz_t x, int64_t small, modulus m);
uint64_t residue_low_bits(const mpz_t x);
void residue_random(mpz_t x, modulus m, uint64_t seed);

/* The form in which GIMPS stores a residue: ceil(p / 8) bytes, lowest first. Modulo 2^p + 1 it has
 * one more bit, for the value 2^p. */
static inline size_t residue_size(modulus m) {
    return ((size_t)m.exponent + m.is_plus_one + 7) / 8;
}
bytes residue_to_bytes(const mpz_t x, modulus m);

/* False if the bytes are too large a number. Modulo 2^p - 1, all ones means zero. */
bool residue_from_bytes(mpz_t x, const uint8_t *data, modulus m);
