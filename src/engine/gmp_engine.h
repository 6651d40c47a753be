/* The engine on GMP's integers: exact, and so the oracle for the others. */
#ifndef CLLUCAS_ENGINE_GMP_ENGINE_H
#define CLLUCAS_ENGINE_GMP_ENGINE_H

#include "engine/request.h"

/* Of the request, only the exponent, the slots and `skips_check` matter. */
engine *gmp_engine_open(const engine_request *request);

#endif
