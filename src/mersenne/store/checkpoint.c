#include "mersenne/store/checkpoint.h"

#include "mersenne/proof/spans.h"
#include "mersenne/sequence.h"

#include <string.h>

enum {
    KIND,
    LAST_ITERATION,
    START_TAG,
    BLOCK,
    ITERATION,
    SHIFT,
    ROLLBACKS,
    LEAST_LENGTH,
    PROOF_POWER,
    SECONDS,
    MICROSECONDS,
    FIRST_ERROR_COUNT,
    FIELD_COUNT = FIRST_ERROR_COUNT + ERROR_KINDS,
};

_Static_assert(FIELD_COUNT == 17, "a change of fields needs a new format version");

static record_format format_of(const test_state *state) {
    return (record_format){"CLLUCCKP", 1, state->exponent, FIELD_COUNT,
                           state->kind == TEST_LL ? 1 : 2};
}

bool checkpoint_write(const char *file, const char *staging, const test_state *state,
                      failure *why) {
    const test_history *history = &state->history;
    const uint64_t microseconds = (uint64_t)(history->seconds * 1e6);
    uint32_t fields[FIELD_COUNT] = {
        [KIND] = state->kind,
        [LAST_ITERATION] = state->last_iteration,
        [START_TAG] = state->start_tag,
        [BLOCK] = state->block,
        [ITERATION] = state->iteration,
        [SHIFT] = state->shift,
        [ROLLBACKS] = state->rollbacks,
        [LEAST_LENGTH] = history->least_length,
        [PROOF_POWER] = history->proof_power,
        [SECONDS] = (uint32_t)(microseconds / 1000000),
        [MICROSECONDS] = (uint32_t)(microseconds % 1000000),
    };
    memcpy(fields + FIRST_ERROR_COUNT, history->errors, sizeof history->errors);
    const mpz_srcptr residues[] = {state->value, state->product};
    return record_write(file, staging, format_of(state), fields, residues, why);
}

static bool is_possible(const test_state *state) {
    return state->iteration <= state->last_iteration && state->shift < state->exponent &&
           (state->block == 0) == (state->kind == TEST_LL) && state->block <= MAX_BLOCK &&
           state->history.proof_power <= proof_greatest_power(state->exponent) &&
           sequence_is_plausible(state);
}

record_outcome checkpoint_read(const char *file, const test_state *start, test_state *state,
                               failure *why) {
    uint32_t fields[FIELD_COUNT];
    const mpz_ptr residues[] = {state->value, state->product};
    state_copy(state, start);
    const record_outcome outcome = record_read(file, format_of(start), fields, residues, why);
    if (outcome != RECORD_READ) return outcome;

    state->block = fields[BLOCK];
    state->iteration = fields[ITERATION];
    state->shift = fields[SHIFT];
    state->rollbacks = fields[ROLLBACKS];
    state->history = (test_history){.least_length = fields[LEAST_LENGTH],
                                    .proof_power = fields[PROOF_POWER],
                                    .seconds = fields[SECONDS] + fields[MICROSECONDS] * 1e-6};
    memcpy(state->history.errors, fields + FIRST_ERROR_COUNT, sizeof state->history.errors);

    if (fields[KIND] != start->kind || fields[LAST_ITERATION] != start->last_iteration ||
        fields[START_TAG] != start->start_tag) {
        fail(why, "%s belongs to another test", file);
    } else if (!is_possible(state)) {
        fail(why, "%s holds an impossible state", file);
    } else {
        return RECORD_READ;
    }
    return RECORD_DAMAGED;
}
