/* Writes a plan's program: a kernel named step<number> for each of its steps. */
#pragma once

#include "fft/library/schedule.h"

char *generate_source(const schedule *s); /* NULL if memory ran out; the caller frees it */
