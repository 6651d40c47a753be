#include "mersenne/state.h"

#include <stddef.h>
#include <string.h>

void state_init(test_state *state) {
    *state = (test_state){0};
    mpz_inits(state->value, state->product, NULL);
}

void state_clear(test_state *state) { mpz_clears(state->value, state->product, NULL); }

void state_copy(test_state *to, const test_state *from) {
    memmove(to, from, offsetof(test_state, value));
    mpz_set(to->value, from->value);
    mpz_set(to->product, from->product);
}

const char *test_name(test_kind kind) { return (const char *[]){"LL", "PRP", "Cert"}[kind]; }

const char *test_file_prefix(test_kind kind) { return (const char *[]){"ll", "prp", "cert"}[kind]; }

uint32_t history_error_count(const test_history *history) {
    uint32_t count = 0;
    for (error_kind kind = 0; kind < ERROR_KINDS; kind++)
        count += kind == ERROR_REPEATED_ROUNDOFF ? 0 : history->errors[kind];
    return count;
}
