/* An engine's other arithmetics, which may do a job faster than the usual one of its kind. */
#ifndef CLLUCAS_ENGINE_ARITHMETIC_HYBRIDS_H
#define CLLUCAS_ENGINE_ARITHMETIC_HYBRIDS_H

#include "engine/arithmetic/arithmetic.h"
#include "engine/request.h"

extern const arithmetic *const HYBRIDS[]; /* NULL last */

/* The length at which a hybrid might stand in for `usual` at `words`. It is 0 if the request rules
 * that out, or if the data would be much larger. */
uint32_t hybrid_length(const arithmetic *hybrid, const arithmetic *usual, uint32_t words,
                       const engine_request *request);

#endif
