/* Where a run begins. */
#pragma once

#include "mersenne/run/runner.h"
#include "mersenne/store/foreign.h"

/* Sets `good` from our checkpoint, another program's, or the start; opens the engine. */
step runner_resume(runner *r);

/* Going on from another program's checkpoint. */

typedef struct {
    foreign_test test;
    step (*check)(runner *r, uint64_t res64, bool *is_sound); /* of `good`, just read */
    const char *unsound;                                      /* what is said if it is not */
} importer;

/* Leaves `good` at the start if there is nothing sound to import. */
step import_checkpoint(runner *r, const importer *how);
