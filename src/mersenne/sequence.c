#include "mersenne/sequence.h"

#include <inttypes.h>
#include <string.h>

void state_init(test_state *state) {
    *state = (test_state){0};
    for (size_t i = 0; i < MAX_RESIDUES; i++) mpz_init(state->residues[i]);
}

void state_clear(test_state *state) {
    for (size_t i = 0; i < MAX_RESIDUES; i++) mpz_clear(state->residues[i]);
}

void state_copy(test_state *to, const test_state *from) {
    memmove(to, from, offsetof(test_state, residues));
    for (size_t i = 0; i < MAX_RESIDUES; i++) mpz_set(to->residues[i], from->residues[i]);
}

void history_add(test_history *total, const test_history *part) {
    for (error_kind kind = 0; kind < ERROR_KINDS; kind++) total->errors[kind] += part->errors[kind];
    total->seconds += part->seconds;
}

uint32_t history_error_count(const test_history *history) {
    uint32_t count = 0;
    for (error_kind kind = 0; kind < ERROR_KINDS; kind++)
        count += kind == ERROR_REPEATED_ROUNDOFF ? 0 : history->errors[kind];
    return count;
}

static uint64_t remainder_by_mersenne(const mpz_t x, unsigned bits) {
    AUTO_INTEGER(rest);
    mpz_fdiv_r(rest, x, MPZ_OF((UINT64_C(1) << bits) - 1));
    return residue_low_bits(rest);
}

void verdict_quote(verdict *v, const mpz_t residue) {
    AUTO_INTEGER(low);
    v->res35m1 = remainder_by_mersenne(residue, 35);
    v->res36m1 = remainder_by_mersenne(residue, 36);
    v->res64 = residue_low_bits(residue);
    mpz_fdiv_r_2exp(low, residue, 2048);
    gmp_snprintf(v->res2048, sizeof v->res2048, "%0512ZX", low);
}

label verdict_text(const verdict *v) {
    return v->is_prime ? label_of("P") : label_of("C, 0x%016" PRIx64, v->res64);
}
