#include "mersenne/jobs/ll.h"

#include "engine/residue.h"
#include "mersenne/jacobi.h"
#include "mersenne/jobs/confirm.h"
#include "mersenne/jobs/import.h"

#include <inttypes.h>

static bool start(test_state *state, const job_input *input, failure *why) {
    (void)why;
    state->last_iteration = input->exponent - 2;
    mpz_set_ui(state->residues[VALUE], 4);
    return true;
}

static step check_imported(runner *r, uint64_t res64, bool *is_sound) {
    (void)res64;
    *is_sound = jacobi_passes(&r->good);
    return STEP_DONE;
}

static step import(runner *r) {
    return import_checkpoint(r,
                             &(importer){FOREIGN_LL, check_imported, "it fails the Jacobi check"});
}

static void load(cursor *c, const test_state *state) {
    register_load(c, VALUE, state->residues[VALUE], state->shift);
}

static void advance(cursor *c, uint32_t count) {
    engine *e = c->engine;
    for (unsigned i = 0; i < c->kind->registers; i++) {
        e->ops->square_minus_two(e, c->reg + i, count, c->shifts[i]);
        c->shifts[i] = shift_after_squarings(c->shifts[i], count, e->exponent);
    }
    c->iteration += count;
}

static reading collect(const cursor *c, bool is_whole, test_state *state) {
    (void)is_whole;
    return (reading){.report = register_collect(c, VALUE, state->residues[VALUE])};
}

/* Zeroed data goes 0, -2, 2, 2, ... with no round-off. */
static bool is_plausible(const test_state *state) {
    mpz_srcptr value = state->residues[VALUE];
    return !residue_equals(value, 2, state->exponent) &&
           !residue_equals(value, -2, state->exponent) &&
           (state->iteration == state->last_iteration || mpz_sgn(value) != 0);
}

static step conclude(runner *r, verdict *v) {
    v->is_prime = mpz_sgn(r->good.residues[VALUE]) == 0;
    verdict_quote(v, r->good.residues[VALUE]);
    return v->is_prime ? confirm_prime(r) : STEP_DONE;
}

static void put_answer(json_t *result, const job_input *input, const verdict *v) {
    json_put_text(result, "status", v->is_prime ? "P" : "C");
    json_put(result, "exponent", json_integer(input->exponent));
    json_put_text(result, "worktype", LL_JOB.worktype);
    if (!v->is_prime) json_put_text(result, "res64", label_of("%016" PRIX64, v->res64).text);
}

static label announce(const job_input *input, const verdict *v) {
    (void)input;
    return verdict_text(v);
}

static label progress_fields(const test_state *state) {
    return label_of("k=%" PRIu32, state->iteration);
}

const job_kind LL_JOB = {
    .name = "LL",
    .start = start,
    .import = import,
    .tests_primality = true,

    .registers = 1,
    .watched_registers = 1,
    .engine_registers = 1,
    .only_squares = true,
    .load = load,
    .advance = advance,
    .collect = collect,

    .is_plausible = is_plausible,
    .check_name = "Jacobi check",
    .check_on_host = jacobi_passes,

    .file_prefix = "ll",
    .stored_number = 0,
    .residue_count = 1,

    .conclude = conclude,
    .worktype = "LL",
    .put_answer = put_answer,
    .announce = announce,
    .check_key = "Jacobi",
    .check_error_bit = 4,
    .progress_fields = progress_fields,
};
