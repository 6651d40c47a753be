/* Which products each step of a pairing takes. One serves both mD - j and mD + j, so primes are
 * matched with partners where the table allows. A saved stage 2 relies on this very choice. */
#pragma once

#include "factoring/grid.h"

typedef struct {
    grid grid;
    uint32_t greatest_j;
    uint32_t *entry_of_j; /* its place in the table */
    uint32_t segment;
    bool *is_taken; /* for each step of that segment, and each entry; or NULL */
} partners;

void partners_open(partners *p, const grid *s);
void partners_close(partners *p);

/* For each entry of the table, whether step k takes it. Steps count from 0. */
const bool *partners_of_step(partners *p, uint32_t k);
