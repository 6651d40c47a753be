/* A sequence in progress in an engine's registers.
 *
 * Each register holds its residue times 2^shift, so that two runs of one test share no data. */
#pragma once

#include "mersenne/sequence.h"

enum { CURSOR_REGISTERS = 2 };

struct cursor {
    const sequence *sequence;
    engine *engine;
    unsigned reg; /* the first of its registers, which holds the value */
    uint32_t block, iteration;
    uint32_t shifts[CURSOR_REGISTERS];
    bool is_misloaded; /* a value's shifting has failed the exact check */
};

/* The state at iteration 0. `job` may be NULL for a sequence that needs only the exponent. */
bool sequence_start(test_state *state, const sequence *steps, modulus m, const assignment *job,
                    failure *why);

cursor cursor_load(engine *e, unsigned reg, const test_state *state);
void cursor_advance(cursor *c, uint32_t count);

/* Collect through a copy of the cursor made at the time of the snapshot. Only a whole one gives a
 * state to go back to; any other sets just the value. */
void cursor_snapshot(const cursor *c, bool is_whole);
reading cursor_collect(const cursor *c, bool is_whole, test_state *state);

/* The low bits of the snapshot's value, for far less work. Sets `known` to false, and must be
 * followed by cursor_collect, if they cannot be told so; as with all values near zero. */
reading cursor_low_bits(const cursor *c, uint64_t *res64, bool *known);

double cursor_iteration_seconds(const sequence *steps, const engine *e); /* an estimate */

/* As many iterations as leave the caller free to look up again in about a tenth of a second. */
uint32_t stretch_of(double iteration_seconds);
uint32_t cursor_stretch(const cursor *c);

/* For the sequences: the same steps for the cursor's register number `index`. */
void register_load(cursor *c, unsigned index, const mpz_t value, uint32_t shift);
engine_report register_collect(const cursor *c, unsigned index, mpz_t value);
engine_report register_low_bits(const cursor *c, unsigned index, uint64_t *res64, bool *known);

/* The first of two reports that has a fault, or else the one with more round-off. */
engine_report worse_report(engine_report first, engine_report second);
