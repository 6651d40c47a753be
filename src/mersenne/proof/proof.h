/* Pietrzak's proof that x(p) = 3^(2^p).
 *
 * A claim A^(2^S) = B and its middle m = A^(2^(S/2)) give two claims of half the span. With a
 * hash h that the prover cannot choose, they fold into one:  (A^h m)^(2^(S/2)) = m^h B.
 * After `power` foldings, the verifier is left with p / 2^power squarings. */
#pragma once

#include "mersenne/computation.h"
#include "mersenne/proof/points.h"
#include "mersenne/proof/proof_file.h"

/* Sets `residues` to x(p) and the middles; the caller frees them. COMPUTATION_FAILED means that a
 * point could not be read. */
computation_outcome proof_build(computation *s, const point_store *points, uint32_t power,
                                const mpz_t last, bytes *residues, failure *why);

computation_outcome proof_verify(computation *s, const proof_file *file, failure *why);
