/* DFTs on the host in extended precision, to measure the error of others by. */
#pragma once

#include <complex.h>
#include <stddef.h>

typedef long double complex precise_number;

/* Forward and in place, with x fastest. Unused lengths are 0. */
void reference_dft(precise_number *data, const size_t lengths[3]);
