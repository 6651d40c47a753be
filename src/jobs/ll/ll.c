#include "jobs/ll/ll.h"

#include "base/host.h"
#include "job/fields.h"
#include "jobs/pminus1/job.h"
#include "mersenne/exponent.h"
#include "mersenne/run/confirm.h"
#include "mersenne/run/resume.h"
#include "mersenne/store/checkpoints.h"

#include <inttypes.h>
#include <string.h>

enum { TWIN = 1, LEAST_CUDALUCAS_EXPONENT = 7500 };

/* The Jacobi check. s(k + 1) - 2 = (s(k) - 2) s(k - 1)^2 from k = 1 on, so the symbol (s(k) - 2 |
 * M) keeps the value that it has there, (12 | M) = -1. An error draws it afresh, so half of all
 * errors change it, for good from the next iteration. */
static bool jacobi_passes(const test_state *state) {
    if (state->iteration == 0) return mpz_cmp_ui(state->residues[VALUE], 4) == 0;
    AUTO_INTEGER(less_two);
    AUTO_INTEGER(number);
    mpz_sub_ui(less_two, state->residues[VALUE], 2);
    modulus_value(number, state->modulus);
    return mpz_jacobi(less_two, number) == -1;
}

static bool start(test_state *state, const assignment *job, failure *why) {
    (void)job, (void)why;
    state->last_iteration = state->modulus.exponent - 2;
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
    for (unsigned i = 0; i < c->sequence->registers; i++) {
        e->ops->square_minus_two(e, c->reg + i, count, c->shifts[i]);
        c->shifts[i] = shift_after_squarings(c->shifts[i], count, e->modulus);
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
    return !residue_equals(value, 2, state->modulus) &&
           !residue_equals(value, -2, state->modulus) &&
           (state->iteration == state->last_iteration || mpz_sgn(value) != 0);
}

static step conclude(runner *r, verdict *v) {
    v->is_prime = mpz_sgn(r->good.residues[VALUE]) == 0;
    verdict_quote(v, r->good.residues[VALUE]);
    return v->is_prime ? confirm_prime(r) : STEP_DONE;
}

static label progress_fields(const test_state *state) { return label_of("k=%u", state->iteration); }

#define LL_MEMBERS(copies)                                                                         \
    .name = "LL", .start = start, .import = import, .registers = (copies),                         \
    .watched_registers = (copies), .engine_registers = (copies), .only_squares = true,             \
    .advance = advance, .is_plausible = is_plausible, .check_name = "Jacobi check",                \
    .check_on_host = jacobi_passes, .stored_number = 0, .residue_count = 1, .conclude = conclude,  \
    .progress_fields = progress_fields

const sequence LL_SEQUENCE = {LL_MEMBERS(1), .load = load, .collect = collect};

/* Shifts that differ go on differing, since each step doubles both modulo a prime. */
static void load_twins(cursor *c, const test_state *state) {
    register_load(c, VALUE, state->residues[VALUE], state->shift);
    register_load(c, TWIN, state->residues[VALUE],
                  shift_other_than(state->shift, host_random(), state->modulus));
}

static reading collect_twins(const cursor *c, bool is_whole, test_state *state) {
    (void)is_whole;
    AUTO_INTEGER(other);
    const engine_report first = register_collect(c, VALUE, state->residues[VALUE]);
    const engine_report second = register_collect(c, TWIN, other);
    const bool differ = mpz_cmp(state->residues[VALUE], other) != 0;
    return (reading){worse_report(first, second), differ};
}

static reading low_bits_of_twins(const cursor *c, uint64_t *res64, bool *known) {
    uint64_t other = 0;
    bool other_is_known = false;
    const engine_report first = register_low_bits(c, VALUE, res64, known);
    const engine_report second = register_low_bits(c, TWIN, &other, &other_is_known);
    *known = *known && other_is_known;
    return (reading){worse_report(first, second), *known && *res64 != other};
}

const sequence TWIN_LL_SEQUENCE = {LL_MEMBERS(2), .load = load_twins, .collect = collect_twins,
                                   .low_bits = low_bits_of_twins};

/* p [, factored bits [, P-1 done]], or in any order if p is large enough to stand out. PrMers
 * writes p as 1,2,p,-1. */
static bool read_line(line_fields fields, assignment *job, failure *why) {
    if (fields.count > 3 && strcmp(fields.text[0], "1") == 0 && strcmp(fields.text[1], "2") == 0) {
        if (!read_number_fields(fields, job, why)) return false;
        fields.count -= 3;
        fields.text[3] = fields.text[2];
        memmove(fields.text, fields.text + 3, fields.count * sizeof *fields.text);
    }
    if (fields.count > 3) return fail_input(why, "it has too many fields");
    uint64_t values[3] = {0, 99, 1};
    size_t exponent_at = 0;
    for (size_t i = 0; i < fields.count; i++) {
        if (parse_whole(fields.text[i], &values[0]) && values[0] >= LEAST_CUDALUCAS_EXPONENT)
            exponent_at = i;
    }
    if (!exponent_parse(fields.text[exponent_at], &job->modulus.exponent, why)) return false;
    const char *texts[3] = {0};
    for (size_t i = 0, next = 1; i < fields.count; i++) {
        if (i == exponent_at) continue;
        texts[next] = fields.text[i];
        if (!read_bits(fields.text[i], "the bits factored or the P-1 flag", &values[next++], why))
            return false;
    }
    const uint64_t factoring_done = fields.count == 3 ? SMALLER(values[1], values[2]) : 1;
    if (factoring_done == 0 && values[2] != 1) {
        note_prior_is_due(fields, texts[values[2] == 0 ? 2 : 1], "1", job);
        job->factored_bits = (double)LARGER(values[1], values[2]);
    }
    return factoring_done <= 1 || fail_input(why, "its P-1 flag must be 0 or 1");
}

static run_outcome run(const job_context *context, job_result *result, pending_job **pending,
                       failure *why) {
    (void)pending;
    test_result end;
    const run_outcome outcome =
        run_test(context->claim, context->options->runs_twin ? &TWIN_LL_SEQUENCE : &LL_SEQUENCE,
                 context->job, context->run, context->observer, &end, why);
    if (outcome != RUN_FINISHED) return outcome;
    const verdict *v = &end.verdict;
    *result = (job_result){json_object(), .summary = verdict_text(v), .length = end.length};
    json_put_text(result->answer, "status", v->is_prime ? "P" : "C");
    number_put(result->answer, context->job->modulus);
    json_put_text(result->answer, "worktype", LL_JOB.worktypes[0]);
    if (!v->is_prime)
        json_put_text(result->answer, "res64", label_of("%016" PRIX64, v->res64).text);
    result_put_run(result, end.shift, &end.history, JACOBI_CHECK);
    return RUN_FINISHED;
}

static bool remove_files(const claim *c, const json_t *notes, const run_options *options,
                         failure *why) {
    (void)notes, (void)options;
    return checkpoints_clear(c, why);
}

const job_kind LL_JOB = {
    .name = "LL",
    .forms = (const line_form[]){{"Test", read_line, FIRST_TESTS_SAVED},
                                 {"DoubleCheck", read_line, 1},
                                 {"AdvancedTest", read_line, 1},
                                 {0}},
    .prior = &PMINUS1_JOB,
    .sequence = &LL_SEQUENCE,
    .run = run,
    .worktypes = {"LL"},
    .file_prefix = "ll",
    .list_files = checkpoints_list,
    .remove_files = remove_files,
};
