#include "jobs/ecm/state.h"

#include "jobs/ecm/search.h"

static cohort *cohort_new(uint32_t count) {
    cohort *c = allocate(1, sizeof *c);
    c->count = count;
    c->sigmas = allocate(count, sizeof *c->sigmas);
    for (size_t r = 0; r < COHORT_RESIDUES; r++) c->residues[r] = integers_new(count);
    return c;
}

static void discard_searches(cohort *c) {
    for (size_t i = 0; i < COUNT_OF(c->searches); i++) {
        curve_search_discard(c->searches[i]);
        c->searches[i] = NULL;
    }
}

void cohort_restart(const ecm_state *state, cohort *c) {
    discard_searches(c);
    c->has_begun = false;
    c->bits_left = 0;
    c->covered = state->bounds.b1;
    for (uint32_t i = 0; i < c->count; i++) mpz_set_ui(c->residues[RESIDUE_ACCUMULATOR].of + i, 1);
}

cohort *cohort_add(ecm_state *state, uint32_t count) {
    cohort **end = &state->cohorts;
    while (*end) end = &(*end)->next;
    *end = cohort_new(count);
    cohort_restart(state, *end);
    return *end;
}

void cohort_split(cohort *c, uint32_t count) {
    cohort *rest = cohort_new(c->count - count);
    discard_searches(c);
    for (uint32_t i = 0; i < rest->count; i++) {
        rest->sigmas[i] = c->sigmas[count + i];
        for (size_t r = 0; r < COHORT_RESIDUES; r++)
            mpz_swap(rest->residues[r].of + i, c->residues[r].of + count + i);
    }
    rest->has_begun = c->has_begun;
    rest->bits_left = c->bits_left;
    rest->covered = c->covered;
    rest->is_exported = c->is_exported;
    rest->is_resumed = c->is_resumed;
    rest->next = c->next;
    c->next = rest;
    c->count = count;
}

void cohort_remove_first(ecm_state *state) {
    cohort *c = state->cohorts;
    state->cohorts = c->next;
    discard_searches(c);
    for (size_t r = 0; r < COHORT_RESIDUES; r++) integers_free(&c->residues[r]);
    free(c->sigmas);
    free(c);
}

void ecm_state_clear(ecm_state *state) {
    while (state->cohorts) cohort_remove_first(state);
}

uint32_t ecm_curves_begun(const ecm_state *state) {
    uint32_t count = state->done;
    for (const cohort *c = state->cohorts; c; c = c->next) count += c->count;
    return count;
}

/* Stage 1 has no accumulator yet. */
static size_t residues_in(const cohort *c) {
    return !c->has_begun ? 0 : c->bits_left > 0 ? RESIDUE_ACCUMULATOR : COHORT_RESIDUES;
}

static void write_state(text_builder *body, const void *data) {
    const ecm_state *state = data;
    const uint64_t numbers[] = {state->bounds.b1, state->bounds.b2, state->curves, state->done,
                                state->length};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) body_put(body, numbers[i]);
    body_put_history(body, &state->history);
    for (const cohort *c = state->cohorts; c; c = c->next) {
        const uint64_t place[] = {c->count, c->has_begun, c->bits_left, c->covered, c->is_exported};
        for (size_t i = 0; i < COUNT_OF(place); i++) body_put(body, place[i]);
        for (uint32_t i = 0; i < c->count; i++) {
            body_put(body, c->sigmas[i]);
            for (size_t r = 0; r < residues_in(c); r++)
                body_put_residue(body, c->residues[r].of + i, state->modulus);
        }
    }
}

static void read_cohort(body_reader *body, ecm_state *state) {
    const uint32_t count =
        (uint32_t)body_get(body, 1, SMALLER(MOST_MEMBERS, state->curves - ecm_curves_begun(state)));
    if (body->is_unsound) return;
    cohort *c = cohort_add(state, count);
    c->has_begun = body_get(body, 0, 1);
    c->bits_left = body_get(body, 0, 2 * state->bounds.b1);
    c->covered = body_get(body, state->bounds.b1, state->bounds.b2);
    c->is_exported = body_get(body, 0, 1);
    c->is_resumed = true;
    for (uint32_t i = 0; i < count; i++) {
        c->sigmas[i] = body_get(body, LEAST_SIGMA, MOST_SIGMA);
        for (size_t r = 0; r < residues_in(c); r++)
            body_get_residue(body, c->residues[r].of + i, state->modulus);
    }
}

static void read_state(body_reader *body, void *data) {
    ecm_state *state = data;
    ecm_state_clear(state);
    state->bounds.b1 = body_get(body, LEAST_B1, MOST_B1);
    state->bounds.b2 = body_get(body, state->bounds.b1, MOST_B2);
    state->curves = (uint32_t)body_get(body, 1, MOST_CURVES);
    state->done = (uint32_t)body_get(body, 0, state->curves);
    state->length = (uint32_t)body_get(body, 0, UINT32_MAX);
    state->history = body_get_history(body);
    while (body->rest.size > 0 && !body->is_unsound) read_cohort(body, state);
}

const work_format ECM_FORMAT = {"CLLUCECM", 1, write_state, read_state};
