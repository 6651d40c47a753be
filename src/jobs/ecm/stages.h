/* One cohort on the engine: from where it stands through a stage, and back to the host. */
#pragma once

#include "jobs/ecm/budget.h"
#include "jobs/ecm/edwards.h"
#include "jobs/ecm/state.h"

/* The engine may have more members than the cohort has curves; those repeat its last. */
typedef struct {
    curve_work work;
    cohort *cohort;
    bounds bounds;
    curve_plan plan;
    mpz_srcptr multiplier; /* of stage 1 */
    unsigned stage;        /* 1 or 2 */

    /* How far the engine has come, which the cohort learns at each capture. */
    bool has_moved;
    uint64_t bits_left, covered;
} cohort_run;

/* Loads the curves and the point to start from. This cannot be interrupted, and for Atkin and
 * Morain's curves it takes long. */
void cohort_load(cohort_run *run, curve_family family);

/* Runs the rest of the stage that the cohort is in. False if the work may not go on. Stage 2 must
 * follow stage 1 or a load at once. */
bool cohort_run_stage(cohort_run *run);

typedef struct {
    engine_report report;
    bool is_off_curve;
} capture;

/* Brings the cohort up to date, unless a check fails. The work can go on afterwards. */
capture cohort_capture(cohort_run *run);
