#include "jobs/ecm/stages.h"

#include "jobs/ecm/stage2.h"

static void load(const cohort_run *run, uint32_t slot, mpz_srcptr values) {
    engine *e = run->work.engine;
    auto_free mpz_ptr views = allocate(e->members, sizeof *views);
    for (uint32_t m = 0; m < e->members; m++) {
        mpz_srcptr value = values + SMALLER(m, run->cohort->count - 1);
        mpz_roinit_n(views + m, mpz_limbs_read(value), (mp_size_t)mpz_size(value));
    }
    e->batch->load(e, slot, views);
}

static void load_saved_point(cohort_run *run) {
    for (uint32_t r = RESIDUE_X; r <= RESIDUE_Z; r++)
        load(run, SLOT_X + r, run->cohort->residues[r].of);
    run->work.z = SLOT_Z;
}

void cohort_load(cohort_run *run, curve_family family) {
    static const uint32_t SLOTS[CURVE_PARTS] = {SLOT_A, SLOT_D, SLOT_X, SLOT_Y, SLOT_Z};
    const cohort *c = run->cohort;
    engine *e = run->work.engine;
    auto_integers parts = integers_new((size_t)CURVE_PARTS * c->count); /* [part][curve] */
    for (uint32_t i = 0; i < c->count; i++) {
        mpz_ptr own[CURVE_PARTS];
        for (size_t k = 0; k < CURVE_PARTS; k++) own[k] = parts.of + k * c->count + i;
        curve_of_sigma(family, c->sigmas[i], e->modulus, own);
    }
    batch_load_all(e, SLOT_ONE, MPZ_OF(1));
    for (size_t k = 0; k < (cohort_is_past_stage1(c) ? CURVE_X : CURVE_PARTS); k++)
        load(run, SLOTS[k], parts.of + k * c->count);
    run->work.z = SLOT_Z;
    if (cohort_is_past_stage1(c)) load_saved_point(run);
    run->has_moved = false;
    run->stage = cohort_is_past_stage1(c) ? 2 : 1;
    run->bits_left = c->has_begun ? c->bits_left : multiplier_bits(run->multiplier);
    run->covered = c->covered;
}

/* Multiplies the curve's point by the product of all the prime powers up to B1. */
static bool run_stage1(cohort_run *run) {
    curve_work *work = &run->work;
    const multiples table = {FIRST_FREE_SLOT, run->plan.width};
    point_find_t(work);
    if (!multiples_build(work, table)) return false;
    if (run->cohort->has_begun) {
        load_saved_point(run);
    } else {
        point_set_identity(work);
    }
    do {
        run->bits_left = point_take_bits(work, table, run->multiplier, run->bits_left);
        run->has_moved = true;
    } while (run->bits_left > 0 && work->may_go_on(work));
    return run->bits_left == 0;
}

static bool run_stage2(cohort_run *run) {
    const grid s = stage2_grid_within(run->bounds, run->covered, run->plan.slots);
    load(run, SLOT_ACCUMULATOR, run->cohort->residues[RESIDUE_ACCUMULATOR].of);
    run->stage = 2;
    run->has_moved = true;
    return stage2_run(&run->work, &s, &run->covered);
}

bool cohort_run_stage(cohort_run *run) {
    return cohort_is_past_stage1(run->cohort) ? run_stage2(run) : run_stage1(run);
}

static bool fetch(const cohort_run *run, uint32_t slot, mpz_ptr values, capture *taken) {
    engine *e = run->work.engine;
    const double roundoff = taken->report.roundoff;
    taken->report = e->batch->fetch(e, slot, values);
    if (taken->report.cause != ENGINE_FINE) return false;
    taken->report.roundoff = LARGER(roundoff, taken->report.roundoff);
    return true;
}

static void adopt(cohort *c, size_t residue, mpz_ptr values) {
    for (uint32_t i = 0; i < c->count; i++) mpz_swap(c->residues[residue].of + i, values + i);
}

/* The exact check has followed every product. The curve's equation covers what came before them:
 * the host's curves, and a point that has waited in memory or in a file. */
capture cohort_capture(cohort_run *run) {
    capture taken = {.report.cause = ENGINE_FINE};
    engine *e = run->work.engine;
    if (!run->has_moved) return (capture){.report = e->ops->wait(e)};
    cohort *c = run->cohort;
    const size_t members = e->members;
    auto_integers values = integers_new(3 * members);
    point_test(&run->work);
    if (!fetch(run, SLOT_SPARE, values.of, &taken)) return taken;
    for (size_t m = 0; m < members; m++) taken.is_off_curve |= mpz_sgn(values.of + m) != 0;
    if (taken.is_off_curve) return taken;

    if (run->stage == 2) {
        stage2_join_accumulators(&run->work);
        if (!fetch(run, SLOT_SPARE, values.of, &taken)) return taken;
        adopt(c, RESIDUE_ACCUMULATOR, values.of);
        c->covered = run->covered;
        return taken;
    }
    for (uint32_t r = RESIDUE_X; r <= RESIDUE_Z; r++) {
        if (!fetch(run, SLOT_X + r, values.of + r * members, &taken)) return taken;
    }
    for (uint32_t r = RESIDUE_X; r <= RESIDUE_Z; r++) adopt(c, r, values.of + r * members);
    c->has_begun = true;
    c->bits_left = run->bits_left;
    return taken;
}
