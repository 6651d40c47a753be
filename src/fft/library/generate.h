/* Writes a plan's program: a kernel named step<number> for each of its steps. */
#ifndef CLLUCAS_FFT_LIBRARY_GENERATE_H
#define CLLUCAS_FFT_LIBRARY_GENERATE_H

#include "fft/library/schedule.h"

char *generate_source(const schedule *s); /* NULL if memory ran out; the caller frees it */

#endif
