/* Compares an engine with GMP. */
#pragma once

#include "engine/engine.h"

/* It takes full-size random data through `steps` shifted Lucas-Lehmer steps and each other
 * operation, or a batch through so many steps of every kind of formula. Three steps use every
 * kernel and both carry tags. Fails unless the answer is GMP's. */
bool oracle_check(engine *e, uint32_t steps, uint64_t seed, engine_report *report, failure *why);
