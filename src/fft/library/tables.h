/* The part of a plan's tables that the host computes: twiddles, the matrices of sums, and chirps.
 */
#pragma once

#include "fft/library/shapes.h"

#include <stddef.h>

size_t twiddle_count(const pass *p);

/* Each writes at its own place in the tables. The first returns where it ended. */
size_t twiddles_fill(const pass *p, void *tables, bool is_double);
void chirp_fill(int length, int start, void *tables, bool is_double);
