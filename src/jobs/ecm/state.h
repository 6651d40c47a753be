/* Where a job of ECM stands: all that its checkpoint holds, and nothing that depends on an engine,
 * on the size of its batches or on its tables. */
#pragma once

#include "factoring/bounds.h"
#include "job/saved_work.h"
#include "jobs/ecm/curves.h"

enum { MOST_CURVES = 1000000 };

enum { RESIDUE_X, RESIDUE_Y, RESIDUE_Z, RESIDUE_ACCUMULATOR, COHORT_RESIDUES };

typedef struct curve_search curve_search; /* search.h */

/* Curves that began together, and have come equally far. */
typedef struct cohort {
    uint32_t count;
    uint64_t *sigmas;
    bool has_begun;     /* and so has a point */
    uint64_t bits_left; /* of stage 1, once it has begun; at 0 the point is its result */
    uint64_t covered;   /* stage 2 has taken every prime up to this */
    bool is_exported;
    integers residues[COHORT_RESIDUES];

    /* These are not saved. */
    bool is_resumed;
    curve_search *searches[2]; /* after each stage */
    struct cohort *next;
} cohort;

typedef struct {
    modulus modulus;
    bounds bounds; /* B2 is B1 if there is no stage 2 */
    uint32_t curves, done;
    uint32_t length; /* of the last engine */
    test_history history;
    cohort *cohorts; /* the oldest first; their curves are not yet done */
} ecm_state;

extern const work_format ECM_FORMAT;

static inline bool cohort_is_past_stage1(const cohort *c) {
    return c->has_begun && c->bits_left == 0;
}

static inline bool cohort_is_finished(const cohort *c, bounds b) {
    return cohort_is_past_stage1(c) && c->covered == b.b2;
}

/* Adds one at the end, whose sigmas are yet to be set. */
cohort *cohort_add(ecm_state *state, uint32_t count);

/* Leaves so many curves in it, and puts the others in a cohort that follows. Neither has a search.
 */
void cohort_split(cohort *c, uint32_t count);

void cohort_restart(const ecm_state *state, cohort *c); /* with the same sigmas */
void cohort_remove_first(ecm_state *state);
void ecm_state_clear(ecm_state *state);

uint32_t ecm_curves_begun(const ecm_state *state); /* with those that are done */
