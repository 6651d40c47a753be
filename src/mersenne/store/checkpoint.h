/* One checkpoint file; docs/formats.md has the layout. */
#ifndef CLLUCAS_MERSENNE_STORE_CHECKPOINT_H
#define CLLUCAS_MERSENNE_STORE_CHECKPOINT_H

#include "mersenne/state.h"
#include "mersenne/store/record.h"

bool checkpoint_write(const char *file, const char *staging, const test_state *state, failure *why);

/* A checkpoint of any other test than that of `start` counts as damaged. */
record_outcome checkpoint_read(const char *file, const test_state *start, test_state *state,
                               failure *why);

#endif
