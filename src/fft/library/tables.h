/* The part of a plan's tables that the host computes: twiddles and chirps. */
#ifndef CLLUCAS_FFT_LIBRARY_TABLES_H
#define CLLUCAS_FFT_LIBRARY_TABLES_H

#include "fft/library/shapes.h"

#include <stddef.h>

size_t twiddle_count(const pass *p);

/* Each writes at its own place in the tables. The first returns where it ended. */
size_t twiddles_fill(const pass *p, void *tables, bool is_double);
void chirp_fill(int length, int start, void *tables, bool is_double);

#endif
