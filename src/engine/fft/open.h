/* From a request to a working FFT engine: the length, the device, and the best plan that passes. */
#ifndef CLLUCAS_ENGINE_FFT_OPEN_H
#define CLLUCAS_ENGINE_FFT_OPEN_H

#include "engine/engine.h"

bool fft_request_check(const engine_request *request, failure *why);
engine_opener fft_engine_open;

/* Times plans for about `seconds` at most. Later requests like this one get the winner. */
bool fft_engine_tune(const engine_request *request, double seconds, tuning_observer *observer,
                     label *winner, failure *why);

#endif
