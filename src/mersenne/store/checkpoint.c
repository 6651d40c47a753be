#include "mersenne/store/checkpoint.h"

#include "base/memory.h"
#include "mersenne/proof_spans.h"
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

static const size_t FIELD_COUNTS[] = {17, 18, 19};
_Static_assert(FIELD_COUNT == 19, "a new field needs a new format version");

static record_format format_of(const test_state *state) {
    return (record_format){"CLLUCCKP", COUNT_OF(FIELD_COUNTS), state->modulus, FIELD_COUNTS,
                           state->sequence->residue_count};
}

bool checkpoint_write(const char *file, const char *staging, const test_state *state,
                      failure *why) {
    const test_history *history = &state->history;
    const uint64_t microseconds = (uint64_t)(history->seconds * 1e6);
    uint32_t fields[FIELD_COUNT] = {
        [KIND] = state->sequence->stored_number,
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
    mpz_srcptr residues[MAX_RESIDUES];
    for (size_t i = 0; i < MAX_RESIDUES; i++) residues[i] = state->residues[i];
    return record_write(file, staging, format_of(state), fields, residues, why);
}

static bool is_possible(const test_state *state, const test_state *start) {
    return state->iteration <= state->last_iteration && state->shift < state->modulus.exponent &&
           (state->block == 0) == (start->block == 0) &&
           state->history.proof_power <= proof_greatest_power(state->modulus.exponent) &&
           state->sequence->is_plausible(state);
}

record_outcome checkpoint_read(const char *file, const test_state *start, test_state *state,
                               failure *why) {
    uint32_t fields[FIELD_COUNT];
    mpz_ptr residues[MAX_RESIDUES];
    for (size_t i = 0; i < MAX_RESIDUES; i++) residues[i] = state->residues[i];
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

    if (fields[KIND] != start->sequence->stored_number ||
        fields[LAST_ITERATION] != start->last_iteration || fields[START_TAG] != start->start_tag) {
        fail(why, "%s belongs to another test", file);
    } else if (!is_possible(state, start)) {
        fail(why, "%s holds an impossible state", file);
    } else {
        return RECORD_READ;
    }
    return RECORD_DAMAGED;
}
