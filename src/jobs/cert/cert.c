#include "jobs/cert/cert.h"

#include "base/digest.h"
#include "job/fields.h"
#include "mersenne/gerbicz.h"
#include "mersenne/run/runner.h"
#include "mersenne/store/checkpoints.h"

enum { SQUARINGS_TERM };

static uint32_t squarings_of(const assignment *job) { return (uint32_t)job->terms[SQUARINGS_TERM]; }

static path input_file(modulus m) { return path_of("%s.cert", modulus_name(m).text); }

static bool start(test_state *state, const assignment *job, failure *why) {
    const path name = input_file(job->modulus);
    const size_t size = residue_size(job->modulus);
    mpz_ptr value = state->residues[VALUE];
    auto_bytes file = {0};
    if (!file_read(name.text, size, &file, why)) return fail_job(why, "%s", why->text);
    const bool valid =
        file.size == size && residue_from_bytes(value, file.data, job->modulus) && mpz_sgn(value);
    gerbicz_start(state, squarings_of(job));
    return valid || fail_job(why, "%s is not a non-zero residue of %zu bytes; download it again",
                             name.text, size);
}

/* The server reads the digest as a little-endian number. */
static label certificate_hash(const mpz_t value, modulus m) {
    auto_bytes data = residue_to_bytes(value, m);
    uint8_t digest[SHA3_BYTES], reversed[SHA3_BYTES];
    digest_sha3(&(bytes_view){data.data, data.size}, 1, digest);
    for (size_t i = 0; i < sizeof digest; i++) reversed[i] = digest[sizeof digest - 1 - i];
    return hex_text(reversed, sizeof reversed);
}

static step conclude(runner *r, verdict *v) {
    v->digest = certificate_hash(r->good.residues[VALUE], r->good.modulus);
    return STEP_DONE;
}

const sequence CERT_SEQUENCE = {
    .name = "Cert", .start = start, GERBICZ_MEMBERS, .stored_number = 2, .conclude = conclude};

static bool read_line(line_fields fields, assignment *job, failure *why) {
    uint64_t squarings = 0;
    if (job->prior.terms[0] || job->prior.terms[1] || job->prior.has_bad_terms)
        return fail_input(why, "a Cert has no P-1; drop the bounds in front of it");
    if (!read_number_fields(fields, job, why)) return false;
    if (fields.count != 5 || !parse_whole(fields.text[4], &squarings) || squarings == 0 ||
        squarings > job->modulus.exponent || job->modulus.exponent == 2)
        return fail_input(why,
                          "a Cert line needs an odd exponent p, and ends with 1 to p squarings");
    job->terms[SQUARINGS_TERM] = squarings;
    return true;
}

static run_outcome run(const job_context *context, job_result *result, pending_job **pending,
                       failure *why) {
    (void)pending;
    test_result end;
    const run_outcome outcome = run_test(context->claim, &CERT_SEQUENCE, context->job, context->run,
                                         context->observer, &end, why);
    if (outcome != RUN_FINISHED) return outcome;
    *result = (job_result){
        json_pack("{sI ss ss sI}", "exponent", (json_int_t)context->job->modulus.exponent,
                  "worktype", CERT_JOB.worktypes[0], "sha3-hash", end.verdict.digest.text,
                  "squarings", (json_int_t)squarings_of(context->job)),
        .summary = label_of(" Cert, %s", end.verdict.digest.text), .length = end.length};
    result_put_run(result, end.shift, &end.history, GERBICZ_CHECK);
    return RUN_FINISHED;
}

static bool answers(const json_t *result, const assignment *job) {
    return json_number_in(result, "squarings") == squarings_of(job);
}

/* The server's file goes only with the result. */
static bool remove_files(const claim *c, const json_t *notes, const run_options *options,
                         failure *why) {
    (void)options;
    return (!notes || file_remove(input_file(c->modulus).text, why)) && checkpoints_clear(c, why);
}

const job_kind CERT_JOB = {
    .name = "Cert",
    .forms = (const line_form[]){{"Cert", read_line, 0}, {0}},
    .term_names = {"squarings"},
    .is_urgent = true,
    .sequence = &CERT_SEQUENCE,
    .input_file = input_file,
    .squarings = squarings_of,
    .run = run,
    .worktypes = {"Cert"},
    .answers = answers,
    .file_prefix = "cert",
    .list_files = checkpoints_list,
    .remove_files = remove_files,
};
