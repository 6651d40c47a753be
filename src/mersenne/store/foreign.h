/* Reads the checkpoints of CUDALucas, clLucas and PRPLL. Their files are never changed.
 * A file that is of no use is refused (is_refusal); any other failure is the disk's. */
#pragma once

#include "mersenne/sequence.h"

typedef enum { FOREIGN_LL, FOREIGN_PRP } foreign_test;

/* The files in the current folder that may hold this test, the likeliest to be newest first. */
bool foreign_list(foreign_test test, modulus m, listing *files, failure *why);

/* Fills in a state that holds the start of the test. A PRP file has the product but no value,
 * only the value's low bits. */
bool foreign_read(foreign_test test, const char *file, test_state *state, uint64_t *res64,
                  failure *why);

bool foreign_read_proof_point(modulus m, uint32_t iteration, mpz_t value, failure *why);
