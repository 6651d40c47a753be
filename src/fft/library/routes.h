/* Each kind of transform, as DFTs along one axis after another. */
#pragma once

#include "fft/library/schedule.h"

void routes_add(schedule *s, const cllucas_fft_description *d);
