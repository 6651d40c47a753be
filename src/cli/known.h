/* Residues that other programs, or exact integer arithmetic, have found: what the self-test
 * expects. None comes from the FFT engine. */
#pragma once

#include "engine/measure.h"
#include "jobs/ll/ll.h"
#include "jobs/prp/prp.h"

typedef struct {
    const sequence *sequence;
    modulus modulus;
    uint32_t iteration;
    uint64_t res64;
    const char *source;
} known_residue;

/* These are in an order that spans the sizes early, for a test that is cut short by the clock. */
extern const known_residue KNOWN_RESIDUES[];
extern const size_t KNOWN_RESIDUE_COUNT;

/* Takes a test through the row's iterations, with a random shift, and times them. */
bool run_first_iterations(engine *e, known_residue row, test_state *state, measurement *m,
                          failure *why);
bool check_known(known_residue row, const test_state *state, failure *why);
