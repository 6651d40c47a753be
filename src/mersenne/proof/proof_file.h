/* A proof file of version 2: a text header, x(p), and then the middles m(0) to m(power - 1). */
#pragma once

#include "engine/modulus.h"

enum { MAX_PROOF_HEADER = 8192 };

typedef struct {
    path name;
    modulus modulus;
    uint32_t power, base;
    uint32_t hash_bits;             /* the low ones of each hash, which alone are used */
    char factors[MAX_PROOF_HEADER]; /* between commas; may be empty */
    size_t header_size;
} proof_file;

/* Checks everything that needs no arithmetic. */
bool proof_file_open(proof_file *file, const char *name, failure *why);

/* Residue 0 is x(p), and residue i + 1 is m(i). */
bool proof_file_read(const proof_file *file, uint32_t index, mpz_t value, failure *why);

/* `factors` may be NULL. */
bool proof_file_write(const char *name, const char *staging, modulus m, uint32_t power,
                      const char *factors, const bytes *residues, label *md5, failure *why);

/* Each residue is hashed after the digest of the one before. */
typedef struct {
    uint8_t digest[32];
    bool started;
} hash_chain;

/* Returns the first 64 bits of the new digest. */
uint64_t hash_chain_add(hash_chain *chain, const mpz_t value, modulus m);
