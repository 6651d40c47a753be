/* From a request to a working FFT engine: the length, the device, and the best plan that passes. */
#ifndef CLLUCAS_ENGINE_FFT_OPEN_H
#define CLLUCAS_ENGINE_FFT_OPEN_H

#include "engine/engine.h"

bool fft_request_check(const engine_request *request, failure *why);
engine_opener fft_engine_open;

#endif
