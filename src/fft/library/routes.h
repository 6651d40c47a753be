/* Each kind of transform, as DFTs along one axis after another. */
#ifndef CLLUCAS_FFT_LIBRARY_ROUTES_H
#define CLLUCAS_FFT_LIBRARY_ROUTES_H

#include "fft/library/schedule.h"

void routes_add(schedule *s, const cllucas_fft_description *d);

#endif
