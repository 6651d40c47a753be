/* Compares an engine with GMP, whose side is worked out on a thread of its own.
 *
 * It takes full-size random data through `steps` shifted Lucas-Lehmer steps and each other
 * operation, or a batch through so many steps of every kind of formula. Three steps use every
 * kernel and both carry tags. */
#pragma once

#include "engine/engine.h"

typedef struct oracle oracle;

/* The engine need not be built yet: this reads only its modulus, its members and which operations
 * it has. */
oracle *oracle_start(const engine *e, uint32_t steps, uint64_t seed);

/* Fails unless the engine's answer is GMP's. Takes over the oracle. */
bool oracle_check(oracle *o, engine *e, engine_report *report, failure *why);

void oracle_discard(oracle *o); /* never waits; accepts NULL */
