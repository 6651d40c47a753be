/* The part of a plan's tables that the host computes: twiddles and chirps. */
#ifndef CLLUCAS_FFT_LIBRARY_TABLES_H
#define CLLUCAS_FFT_LIBRARY_TABLES_H

#include "fft/library/schedule.h"

size_t twiddle_count(const pass *p);

/* `tables` is zeroed, and has room for s->numbers[TABLES] numbers of the plan's precision. */
void tables_fill(const schedule *s, void *tables);

#endif
