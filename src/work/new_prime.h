/* A result that says that a Mersenne number is prime, which nobody knew. */
#pragma once

#include "work/settings.h"

bool result_is_new_prime(const json_t *result);
label new_prime_headline(const json_t *result);
#define NEW_PRIME_ADVICE                                                                           \
    "Keep this folder as it is, tell nobody but GIMPS for now, and read \"If you find a prime\" "  \
    "in the manual's gimps.md."

/* If the line is such a result, tells the terminal, the log and notify. */
void announce_if_new_prime(const work_settings *settings, const char *result_line);
