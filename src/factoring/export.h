/* Results of stage 1 as the lines that GMP-ECM resumes from, with ecm -resume FILE B1 B2. */
#pragma once

#include "engine/modulus.h"

/* What the lines of one job have in common. */
typedef struct {
    modulus modulus;
    const char *known;   /* factors, or NULL */
    mpz_srcptr cofactor; /* which is the number that GMP-ECM is to factor */
    uint64_t b1;
} export_subject;

/* Each adds a line. `x` is the result modulo the cofactor; for a curve, in Montgomery's form. */
void export_power(text_builder *out, const export_subject *subject, const mpz_t x);
void export_suyama_curve(text_builder *out, const export_subject *subject, uint64_t sigma,
                         const mpz_t x);
void export_curve(text_builder *out, const export_subject *subject, const mpz_t a, const mpz_t x);

/* Appends the lines under the file's lock. If a run that was cut off `may_have` appended the same
 * ones, it looks for them first. */
bool export_append(const char *file, const char *lines, bool may_have, failure *why);
