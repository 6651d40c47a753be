/* Running a test's last stretch again, from the checkpoint at its anchor.
 *
 * Zero is also what a dead device returns, so it is no evidence of a prime. Two runs with new
 * shifts, in both arithmetics where the device can, must agree on a value a few steps from the end.
 * The host then takes that value to the end itself. */
#pragma once

#include "mersenne/run/runner.h"

step confirm_prime(runner *r);
step find_value_before_last(runner *r, mpz_t value);
