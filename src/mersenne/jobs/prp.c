#include "mersenne/jobs/prp.h"

#include "base/memory.h"
#include "engine/residue.h"
#include "mersenne/factors.h"
#include "mersenne/gerbicz.h"
#include "mersenne/jobs/confirm.h"
#include "mersenne/jobs/import.h"
#include "mersenne/jobs/prove.h"
#include "mersenne/proof_spans.h"

#include <inttypes.h>

static bool start(test_state *state, const job_input *input, failure *why) {
    (void)why;
    mpz_set_ui(state->residues[VALUE], 3);
    gerbicz_start(state, input->exponent);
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
    const uint32_t p = r->good.exponent;
    mpz_t value;
    mpz_init(value);
    bool imported = proof_open_points(r, true);
    for (uint32_t k = proof_point_after(p, proof_greatest_power(p), 0);
         imported && k <= r->good.iteration; k = proof_point_after(p, proof_greatest_power(p), k)) {
        imported = foreign_read_proof_point(p, k, value, r->why)
                       ? point_write(&r->points, k, value, r->why)
                       : is_refusal(r->why->blame);
    }
    mpz_clear(value);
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

/* As M = 1 mod 3, adding it at most twice gives a multiple of 3. */
static void divide_by_three(mpz_t x, const mpz_t modulus) {
    mpz_addmul_ui(x, modulus, mpz_cdiv_ui(x, 3));
    mpz_divexact_ui(x, x, 3);
}

/* If M = F C with C prime, then 3^(M - 1) = 3^(F - 1) mod C. Without factors, F = 1. */
static bool cofactor_is_probable_prime(const mpz_t residue, const mpz_t modulus, uint32_t exponent,
                                       const char *factors) {
    if (!factors) return mpz_cmp_ui(residue, 1) == 0;
    mpz_t known, cofactor, expected;
    mpz_inits(known, cofactor, NULL);
    mpz_init_set_ui(expected, 3);
    factors_multiply(factors, exponent, known);
    mpz_divexact(cofactor, modulus, known);
    mpz_sub_ui(known, known, 1);
    mpz_powm(expected, expected, known, cofactor);
    const bool congruent = mpz_congruent_p(residue, expected, cofactor);
    mpz_clears(known, cofactor, expected, NULL);
    return congruent;
}

verdict prp_verdict(uint32_t exponent, const mpz_t last, const char *factors) {
    verdict v = {0};
    mpz_t residue, modulus;
    mpz_init_set(residue, last);
    mpz_init(modulus);
    residue_modulus(modulus, exponent);
    divide_by_three(residue, modulus); /* x(p) / 9 = 3^(M - 1) */
    divide_by_three(residue, modulus);
    v.is_prime = cofactor_is_probable_prime(residue, modulus, exponent, factors);
    verdict_quote(&v, residue);
    mpz_clears(residue, modulus, NULL);
    return v;
}

/* Puts the residue that the line asks for in place of the usual one. */
static step restate_residue(runner *r, verdict *v) {
    const residue_type type = r->input->residue_type;
    mpz_t value, modulus;
    mpz_init_set(value, r->good.residues[VALUE]);
    mpz_init(modulus);
    residue_modulus(modulus, r->good.exponent);
    const step outcome = type == RESIDUE_LAST_VALUE ? STEP_DONE : find_value_before_last(r, value);
    if (outcome == STEP_DONE && type == RESIDUE_EULER) divide_by_three(value, modulus);
    if (outcome == STEP_DONE) verdict_quote(v, value);
    mpz_clears(value, modulus, NULL);
    return outcome;
}

static step conclude(runner *r, verdict *v) {
    *v = prp_verdict(r->good.exponent, r->good.residues[VALUE], r->input->factors);
    const step outcome = v->is_prime                               ? confirm_prime(r)
                         : r->input->residue_type != RESIDUE_USUAL ? restate_residue(r, v)
                                                                   : STEP_DONE;
    return outcome == STEP_DONE ? proof_finish(r, &v->proof_md5) : outcome;
}

/* A prime's residue is implied, but a probable prime cofactor's is not. */
static void put_answer(json_t *result, const job_input *input, const verdict *v) {
    json_put_text(result, "status", v->is_prime ? "P" : "C");
    json_put(result, "exponent", json_integer(input->exponent));
    if (input->factors) json_put(result, "known-factors", factors_json(input->factors));
    json_put_text(result, "worktype", PRP_JOB.worktype);
    if (v->is_prime && !input->factors) return;
    json_put_text(result, "res64", label_of("%016" PRIX64, v->res64).text);
    json_put(result, "residue-type",
             json_integer(input->residue_type ? input->residue_type
                          : input->factors    ? 5
                                              : 1));
    json_put_text(result, "res2048", v->res2048);
}

static label announce(const job_input *input, const verdict *v) {
    return label_of("%s%s", input->factors ? " cofactor " : "", verdict_text(v).text);
}

static label progress_fields(const test_state *state) {
    return label_of("k=%" PRIu32 " block=%" PRIu32 " res64=%016" PRIx64 " err=%" PRIu32,
                    state->iteration, state->block, residue_low_bits(state->residues[VALUE]),
                    state->history.errors[ERROR_CHECK]);
}

const job_kind PRP_JOB = {
    .name = "PRP",
    .start = start,
    .import = import,
    .prepare = proof_choose_power,
    .has_proof = true,
    .takes_factors = true,
    .tests_primality = true,
    GERBICZ_MEMBERS,
    .file_prefix = "prp",
    .stored_number = 1,
    .conclude = conclude,
    .worktype = "PRP-3",
    .put_answer = put_answer,
    .announce = announce,
    .progress_fields = progress_fields,
};
