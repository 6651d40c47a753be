/* The curve that a sigma names, in twisted Edwards form: a x^2 + y^2 = 1 + d x^2 y^2.
 *
 * Nothing here divides. The point is (X / Z, Y / Z), and a denominator that shares a factor with M
 * makes stage 1 reveal that factor. */
#pragma once

#include "engine/batch.h"

typedef enum {
    SUYAMA,       /* as in ecm -sigma 0:s; 12 divides its order */
    ATKIN_MORAIN, /* Prime95's "Edwards"; 16 does */
} curve_family;

enum { LEAST_SIGMA = 6 };
#define MOST_SIGMA ((uint64_t)INT64_MAX) /* for JSON */

uint64_t sigma_random(void);

enum { CURVE_A, CURVE_D, CURVE_X, CURVE_Y, CURVE_Z, CURVE_PARTS };

/* Sets each part, modulo M. Suyama's are short numbers. Atkin and Morain's take some hundreds of
 * full products. */
void curve_of_sigma(curve_family family, uint64_t sigma, modulus m, const mpz_ptr *parts);
