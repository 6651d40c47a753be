#include "jobs/prp/prp.h"

#include "job/fields.h"
#include "jobs/pminus1/job.h"
#include "jobs/prp/prove.h"
#include "mersenne/exponent.h"
#include "mersenne/factors.h"
#include "mersenne/gerbicz.h"
#include "mersenne/proof_spans.h"
#include "mersenne/run/confirm.h"
#include "mersenne/run/resume.h"
#include "mersenne/store/checkpoints.h"

#include <inttypes.h>

enum { RESIDUE_TERM };

/* What a PRP test reports, with x(i) = 3^(2^i). The numbers are PrimeNet's. Only Pepin's test and
 * double checks of old results ask for the last three. */
enum {
    RESIDUE_USUAL,           /* 3^(M - 1): type 1, or type 5 with known factors */
    RESIDUE_EULER = 2,       /* 3^((M - 1) / 2): x(p - 1), or for 2^p - 1 a third of that */
    RESIDUE_LAST_VALUE = 3,  /* x(p) */
    RESIDUE_BEFORE_LAST = 4, /* x(p - 1) */
};

/* A Fermat number is prime exactly if that second residue is -1. */
static bool is_pepin_test(const assignment *job) {
    return is_fermat(job->modulus) && job->terms[RESIDUE_TERM] == RESIDUE_EULER;
}

void prp_make_pepin_test(assignment *job) { job->terms[RESIDUE_TERM] = RESIDUE_EULER; }

static bool start(test_state *state, const assignment *job, failure *why) {
    (void)job, (void)why;
    mpz_set_ui(state->residues[VALUE], 3);
    gerbicz_start(state, state->modulus.exponent);
    return true;
}

/* A mismatch may be the device's doing, unless a second run gives the very same value. */
static step recover_imported_value(runner *r, uint64_t res64, bool *is_sound) {
    uint64_t found[2];
    for (size_t run = 0; run < COUNT_OF(found); run++) {
        computation s = runner_computation(r);
        if (!gerbicz_recover_value(&s, &r->good))
            return engine_report_check(r->engine, s.report, r->why) ? STEP_STOPPED : STEP_FAILED;
        found[run] = residue_low_bits(r->good.residues[VALUE]);
        *is_sound = found[run] == res64;
        if (*is_sound) return STEP_DONE;
    }
    if (found[0] == found[1] && found[0] != 0) return STEP_DONE;
    fail_device(r->why, "its value came out differently in two runs, or as zero");
    return STEP_FAILED;
}

static bool import_proof_points(runner *r) {
    const uint32_t p = r->good.modulus.exponent;
    AUTO_INTEGER(value);
    bool imported = proof_open_points(r, true);
    for (uint32_t k = proof_point_after(p, proof_greatest_power(p), 0);
         imported && k <= r->good.iteration; k = proof_point_after(p, proof_greatest_power(p), k)) {
        imported = foreign_read_proof_point(r->good.modulus, k, value, r->why)
                       ? point_write(&r->points, k, value, r->why)
                       : is_refusal(r->why->blame);
    }
    return imported;
}

static step check_imported(runner *r, uint64_t res64, bool *is_sound) {
    const step outcome = recover_imported_value(r, res64, is_sound);
    return *is_sound && r->options->proof_power != 0 && !import_proof_points(r) ? STEP_FAILED
                                                                                : outcome;
}

static step import(runner *r) {
    return import_checkpoint(
        r, &(importer){FOREIGN_PRP, check_imported, "its residue does not match"});
}

/* From 3^(2^p) or its root, to the power that the test is about. Modulo 2^p + 1 it is that already.
 * Otherwise M = 1 mod 3, and adding it at most twice gives a multiple of 3. */
static void drop_extra_three(mpz_t x, modulus m) {
    if (m.is_plus_one) return;
    AUTO_INTEGER(number);
    modulus_value(number, m);
    mpz_addmul_ui(x, number, mpz_cdiv_ui(x, 3));
    mpz_divexact_ui(x, x, 3);
}

/* If M = F C with C prime, then 3^(M - 1) = 3^(F - 1) mod C. Without factors, F = 1. */
static bool cofactor_is_probable_prime(const mpz_t residue, const mpz_t number, modulus m,
                                       const char *factors) {
    if (!factors) return mpz_cmp_ui(residue, 1) == 0;
    AUTO_INTEGER(known);
    AUTO_INTEGER(cofactor);
    AUTO_INTEGER(expected);
    mpz_set_ui(expected, 3);
    factors_multiply(factors, m, known);
    mpz_divexact(cofactor, number, known);
    if (mpz_divisible_ui_p(cofactor, 3)) return mpz_cmp_ui(cofactor, 3) == 0;
    mpz_sub_ui(known, known, 1);
    mpz_powm(expected, expected, known, cofactor);
    return mpz_congruent_p(residue, expected, cofactor);
}

verdict prp_verdict(modulus m, const mpz_t last, const char *factors) {
    verdict v = {0};
    AUTO_INTEGER(residue);
    AUTO_INTEGER(number);
    mpz_set(residue, last);
    modulus_value(number, m);
    drop_extra_three(residue, m); /* x(p) / 9 = 3^(M - 1) */
    drop_extra_three(residue, m);
    v.is_prime = cofactor_is_probable_prime(residue, number, m, factors);
    verdict_quote(&v, residue);
    return v;
}

/* Puts the residue that the line asks for in place of the usual one. */
static step restate_residue(runner *r, verdict *v) {
    const uint64_t type = r->job->terms[RESIDUE_TERM];
    AUTO_INTEGER(value);
    mpz_set(value, r->good.residues[VALUE]);
    const step outcome = type == RESIDUE_LAST_VALUE ? STEP_DONE : find_value_before_last(r, value);
    if (outcome == STEP_DONE && type == RESIDUE_EULER) drop_extra_three(value, r->good.modulus);
    if (outcome == STEP_DONE) verdict_quote(v, value);
    return outcome;
}

static step conclude(runner *r, verdict *v) {
    *v = prp_verdict(r->good.modulus, r->good.residues[VALUE], assignment_factors(r->job));
    const step outcome = v->is_prime                                    ? confirm_prime(r)
                         : r->job->terms[RESIDUE_TERM] != RESIDUE_USUAL ? restate_residue(r, v)
                                                                        : STEP_DONE;
    return outcome == STEP_DONE ? proof_finish(r, &v->digest) : outcome;
}

static label progress_fields(const test_state *state) {
    return label_of("k=%u block=%u res64=%016" PRIx64 " err=%u", state->iteration, state->block,
                    residue_low_bits(state->residues[VALUE]), state->history.errors[ERROR_CHECK]);
}

const sequence PRP_SEQUENCE = {
    .name = "PRP",
    .start = start,
    .import = import,
    .prepare = proof_choose_power,
    GERBICZ_MEMBERS,
    .stored_number = 1,
    .conclude = conclude,
    .progress_fields = progress_fields,
};

/* p alone, or 1,2,p,c [, factored bits, tests saved [, base, residue type]]; 0 is the default. */
static bool read_line(line_fields fields, assignment *job, failure *why) {
    if (fields.count == 1) return exponent_parse(fields.text[0], &job->modulus.exponent, why);
    if (!read_number_fields(fields, job, why) || !check_for_bare_factor(fields, 4, job, why))
        return false;
    if (fields.count > 8) return fail_input(why, "it has too many fields; " FACTORS_ADVICE);
    for (; fields.count < 8; fields.count++) fields.text[fields.count] = "0";

    uint64_t base = 0, type = 0;
    if (!read_factored_bits(fields.text[4], job, why) ||
        !read_whole(fields.text[6], "a base", UINT32_MAX, &base, why) ||
        !read_whole(fields.text[7], "a residue type", UINT32_MAX, &type, why) ||
        !read_tests_saved(fields.text[5], job, why))
        return false;
    if (job->tests_saved > 0) note_prior_is_due(fields, fields.text[5], "0", job);
    if (base != 0 && base != 3)
        return fail_input(why, "base %" PRIu64 " is not supported, only base 3", base);
    if (type == 0 || type == 5) return true;
    if (type > 5 || job->factors[0])
        return fail_input(why, "residue type %" PRIu64 " is not supported%s", type,
                          job->factors[0] ? " with known factors, only type 5" : ", only 1 to 5");
    job->terms[RESIDUE_TERM] = type == 1 ? RESIDUE_USUAL : type;
    return true;
}

/* Mlucas's line for Pepin's test. */
static bool read_fermat_line(line_fields fields, assignment *job, failure *why) {
    prp_make_pepin_test(job);
    if (fields.count > 1 || job->factors[0] || !parse_whole(fields.text[0], &(uint64_t){0}))
        return fail_input(why, "it takes only the number's index, as in Fermat,Test=20");
    return number_parse(PRP_JOB.exponents, fields.text[0], &(number_form){FERMAT_FORM},
                        &job->modulus, why);
}

static bool check(const assignment *job, const run_options *options, failure *why) {
    (void)job;
    return options->proof_power == 0 || folder_check_creatable(PROOF_FOLDER, why);
}

/* A prime's residue is implied, but a probable prime cofactor's is not. */
static json_t *answer_of(const assignment *job, const verdict *v) {
    json_t *answer = json_object();
    json_put_text(answer, "status", v->is_prime ? "P" : "C");
    number_put(answer, job->modulus);
    if (job->factors[0]) json_put(answer, "known-factors", factors_json(job->factors));
    json_put_text(answer, "worktype", PRP_JOB.worktypes[0]);
    if (v->is_prime && !job->factors[0]) return answer;
    const json_int_t type = (json_int_t)job->terms[RESIDUE_TERM], usual = job->factors[0] ? 5 : 1;
    json_put_text(answer, "res64", label_of("%016" PRIX64, v->res64).text);
    json_put(answer, "residue-type", json_integer(type == RESIDUE_USUAL ? usual : type));
    json_put_text(answer, "res2048", v->res2048);
    if (!is_pepin_test(job)) return answer;
    json_put(answer, "res35m1", json_integer((json_int_t)v->res35m1));
    json_put(answer, "res36m1", json_integer((json_int_t)v->res36m1));
    return answer;
}

static label summary_of(const assignment *job, const verdict *v) {
    const bool is_cofactor = job->factors[0] && !assignment_is_wagstaff(job);
    const label text = label_of("%s%s", is_cofactor ? " cofactor " : "", verdict_text(v).text);
    if (!is_pepin_test(job) || v->is_prime) return text;
    return label_of("%s, %" PRIu64 " mod 2^35-1, %" PRIu64 " mod 2^36-1", text.text, v->res35m1,
                    v->res36m1);
}

static run_outcome run(const job_context *context, job_result *result, pending_job **pending,
                       failure *why) {
    (void)pending;
    const assignment *job = context->job;
    test_result end;
    const run_outcome outcome =
        run_test(context->claim, &PRP_SEQUENCE, job, context->run, context->observer, &end, why);
    if (outcome != RUN_FINISHED) return outcome;
    if (is_power_of_three(job->modulus) && job->factors[0]) end.verdict.is_prime = true; /* 9 / 3 */
    const int power = (int)end.history.proof_power;
    *result = (job_result){answer_of(job, &end.verdict), json_pack("{si}", "proof_power", power),
                           summary_of(job, &end.verdict), .length = end.length};
    result_put_run(result, end.shift, &end.history, GERBICZ_CHECK);
    if (power) {
        json_put(result->answer, "proof",
                 json_pack("{si si si ss}", "version", 2, "power", power, "hashsize", 64, "md5",
                           end.verdict.digest.text));
    } else if (context->run->proof_power != 0 && proof_is_possible(job->modulus)) {
        result->remark = label_of(", without a proof");
        result->shortfall = label_of(
            "the test of %s has ended without a proof, so only a second test can verify it",
            modulus_name(job->modulus).text);
    }
    return RUN_FINISHED;
}

/* A prime has no residue, and so answers a line of any type. */
static bool answers(const json_t *result, const assignment *job) {
    const double type = json_number_in(result, "residue-type");
    return !json_object_get(result, "res64") ||
           (double)job->terms[RESIDUE_TERM] == (type > 1 && type < 5 ? type : RESIDUE_USUAL);
}

static bool list_files(const claim *c, listing *files, failure *why) {
    listing_add_if_exists(files, claim_proof_file(c).text);
    return checkpoints_list(c, files, why) && storage_list(c, files, why);
}

static bool remove_files(const claim *c, const json_t *notes, const run_options *options,
                         failure *why) {
    if (notes)
        return file_remove(claim_proof_file(c).text, why) && checkpoints_clear(c, why) &&
               storage_clear(&options->points, c, why);
    const point_store points = storage_noted_points(c->modulus);
    auto_listing files = {0};
    const bool removed = list_files(c, &files, why) && files_remove(&files, why);
    if (!name_is_link(path_folder(points.folder.text).text)) storage_remove_empty_folders(&points);
    return removed;
}

const job_kind PRP_JOB = {
    .name = "PRP",
    .forms = (const line_form[]){{"PRP", read_line, 0},
                                 {"PRPDC", read_line, 0},
                                 {"Fermat,Test", read_fermat_line, 0},
                                 {0}},
    .term_names = {"residue_type"},
    .takes_factors = true,
    .exponents = {.takes_plus_one = true},
    .prior = &PMINUS1_JOB,
    .sequence = &PRP_SEQUENCE,
    .check = check,
    .run = run,
    .worktypes = {"PRP-3"},
    .answers = answers,
    .publish = proof_publish,
    .file_prefix = "prp",
    .list_files = list_files,
    .remove_files = remove_files,
};
