/* The saved values x(k) from which a proof is built, one file each. */
#pragma once

#include "mersenne/store/record.h"

typedef struct {
    modulus modulus;
    path folder;
} point_store;

/* <parent>/cllucas-<p>/points. A NULL parent is the current folder. */
point_store points_in(const char *parent, modulus m);

/* The folder must exist: if it has gone, its disk probably has, and no other should get the points.
 */
bool point_write(const point_store *points, uint32_t iteration, const mpz_t value, failure *why);

/* x(0) = 3 needs no file. A point that is missing or damaged is the job's failure, not the disk's.
 */
bool point_read(const point_store *points, uint32_t iteration, mpz_t value, failure *why);
bool point_is_missing(const point_store *points, uint32_t iteration);

uint64_t point_file_bytes(modulus m);
