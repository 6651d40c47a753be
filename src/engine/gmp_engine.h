/* The engine on GMP's integers: exact, and so the oracle for the others. */
#pragma once

#include "engine/request.h"

/* Of the request, only the exponent, the slots and `skips_check` matter. */
engine *gmp_engine_open(const engine_request *request);

/* Compares an engine with GMP. It takes full-size random data through `steps` shifted Lucas-Lehmer
 * steps and each other operation. Three steps use every kernel and both carry tags. Fails unless
 * the answer is GMP's. */
bool oracle_check(engine *e, uint32_t steps, uint64_t seed, engine_report *report, failure *why);
