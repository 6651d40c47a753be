/* Gaussian integers modulo 2^61 - 1 and 2^31 - 1, which have no round-off. */
#ifndef CLLUCAS_ENGINE_ARITHMETIC_NTT_H
#define CLLUCAS_ENGINE_ARITHMETIC_NTT_H

#include "engine/arithmetic/arithmetic.h"

extern const arithmetic NTT_ARITHMETIC;

/* The same engine's hybrids, named for the bits of their modulus: M61, or M61 M31, each with an
 * estimate in single precision. Their lengths are powers of 2, and they do not factor. */
extern const arithmetic HYBRID_61_ARITHMETIC, HYBRID_92_ARITHMETIC;

#endif
