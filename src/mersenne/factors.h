/* The known factors of a job's number, as decimal numbers between commas. */
#pragma once

#include "base/json_file.h"
#include "engine/modulus.h"

bool divides_modulus(const mpz_t factor, modulus m);

/* Accepts those whose product is a proper factor of M. */
bool factors_check(const char *factors, modulus m, failure *why);

/* The product of factors that factors_check has accepted. */
void factors_multiply(const char *factors, modulus m, mpz_t product);

/* What divides f - 1 for every prime factor f of M that no smaller such number has. */
uint64_t factors_known_part(modulus m);

json_t *factors_json(const char *factors); /* a list of strings */
