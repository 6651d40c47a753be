/* The engine on GMP's integers: exact, and so the oracle for the others. */
#pragma once

#include "engine/request.h"

/* Of the request, only the exponent, the slots, the members and `skips_check` matter. */
engine *gmp_engine_open(const engine_request *request);
