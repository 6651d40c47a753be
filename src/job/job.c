#include "job/job.h"

#include "base/clock.h"
#include "base/stop.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

claim claim_of(const job_kind *kind, modulus m) {
    return (claim){kind, label_of("%s", kind->file_prefix), m, .folder = modulus_folder(m)};
}

claim claim_of_prior(const claim *main_claim) {
    claim prior = *main_claim;
    prior.kind = main_claim->kind->prior;
    prior.prefix = label_of("%s.%s", main_claim->prefix.text, prior.kind->file_prefix);
    return prior;
}

lock_outcome assignment_claim(const assignment *job, claim *c, failure *why) {
    *c = claim_of(job->kind, job->modulus);
    const lock_outcome outcome = claim_try(c, why);
    if (outcome == LOCK_BUSY)
        fail(why, "the %s test of %s is already running here (%s); stop it, or use another --dir",
             job->kind->name, modulus_name(job->modulus).text, why->text);
    return outcome;
}

bool assignment_is_claimed(const assignment *job) {
    const claim c = claim_of(job->kind, job->modulus);
    return claim_is_taken(&c);
}

bool assignment_has_journal(const assignment *job) {
    const claim c = claim_of(job->kind, job->modulus);
    return claim_has_result(&c);
}

assignment assignment_of_prior(const assignment *job) {
    assignment prior = *job;
    prior.kind = job->kind->prior;
    memcpy(prior.terms, job->prior.terms, sizeof prior.terms);
    return prior;
}

uint32_t assignment_squarings(const assignment *job) {
    return job->kind->squarings ? job->kind->squarings(job) : job->modulus.exponent;
}

const char *assignment_factors(const assignment *job) {
    return job->factors[0] ? job->factors : NULL;
}

bool assignment_is_wagstaff(const assignment *job) {
    return job->modulus.is_plus_one && strcmp(job->factors, "3") == 0 &&
           is_prime_exponent(job->modulus.exponent);
}

bool assignment_same_job(const assignment *a, const assignment *b) {
    return a->kind == b->kind && modulus_equals(a->modulus, b->modulus) &&
           memcmp(a->terms, b->terms, sizeof a->terms) == 0 && strcmp(a->factors, b->factors) == 0;
}

/* Files hold these keys, so every kind has at least the three terms that all once had. */
label assignment_key(const assignment *job, bool with_id) {
    label key = label_of("%s %s", job->kind->name, modulus_key(job->modulus).text);
    for (size_t i = 0; i < MOST_TERMS && (i < 3 || job->kind->term_names[i]); i++)
        key = label_of("%s %" PRIu64, key.text, job->terms[i]);
    return label_of("%s %lx %s", key.text, text_crc(job->factors), with_id ? job->id : "");
}

void assignment_put(json_t *object, const assignment *job) {
    json_put(object, "id", json_string(job->id));
    json_put(object, "factors", json_string(job->factors));
    for (size_t i = 0; i < MOST_TERMS && job->kind->term_names[i]; i++)
        json_put(object, job->kind->term_names[i], json_integer((json_int_t)job->terms[i]));
}

assignment assignment_in(const json_t *object, const claim *c) {
    assignment job = {.kind = c->kind, .modulus = c->modulus};
    snprintf(job.id, sizeof job.id, "%s", json_text_in(object, "id"));
    snprintf(job.factors, sizeof job.factors, "%s", json_text_in(object, "factors"));
    for (size_t i = 0; i < MOST_TERMS && c->kind->term_names[i]; i++)
        job.terms[i] =
            (uint64_t)json_integer_value(json_object_get(object, c->kind->term_names[i]));
    return job;
}

/* Prime95's packed counters of errors, each of which stops at its greatest value. */
static uint32_t error_code(const uint32_t *errors, bool has_jacobi) {
    const uint32_t failed_checks =
        errors[ERROR_CHECK] + errors[ERROR_DISAGREEMENT] + errors[ERROR_WRONG_SUM];
    return SMALLER(failed_checks, 15) << (has_jacobi ? 4 : 20) |
           SMALLER(errors[ERROR_ROUNDOFF], 63) << 8 | SMALLER(errors[ERROR_ZERO], 1) << 14 |
           SMALLER(errors[ERROR_INVALID_DATA] + errors[ERROR_TRANSFER], 15) << 16 |
           SMALLER(errors[ERROR_REPEATED_ROUNDOFF], 63) << 24;
}

static json_t *error_counts(const uint32_t *errors, const char *check) {
    const struct {
        const char *name;
        uint32_t count;
    } rare[] = {
        {"Roundoff", errors[ERROR_ROUNDOFF]},         {"zero", errors[ERROR_ZERO]},
        {"invalid-data", errors[ERROR_INVALID_DATA]}, {"transfer", errors[ERROR_TRANSFER]},
        {"twin", errors[ERROR_DISAGREEMENT]},         {"exact-check", errors[ERROR_WRONG_SUM]}};
    json_t *counts = json_object();
    json_put(counts, check, json_integer(errors[ERROR_CHECK]));
    for (size_t i = 0; i < COUNT_OF(rare); i++) {
        if (rare[i].count) json_put(counts, rare[i].name, json_integer(rare[i].count));
    }
    return counts;
}

void result_put_run(job_result *result, int64_t shift, const test_history *history,
                    const char *check) {
    const bool has_jacobi = strcmp(check, JACOBI_CHECK) == 0;
    if (result->length) json_put(result->answer, "fft-length", json_integer(result->length));
    if (shift >= 0) json_put(result->answer, "shift-count", json_integer(shift));
    json_put_text(result->answer, "error-code",
                  label_of("%08X", error_code(history->errors, has_jacobi)).text);
    json_put(result->answer, "errors", error_counts(history->errors, check));
}

bool result_has_factor(const json_t *answer) {
    return strcmp(json_text_in(answer, "status"), "F") == 0;
}

bool result_is_of(const json_t *answer, const job_kind *kind) {
    const char *type = json_text_in(answer, "worktype"), *const *names = kind->worktypes;
    return strcmp(type, names[0]) == 0 || (names[1] && strcmp(type, names[1]) == 0);
}

void result_free(job_result *result) {
    json_decref(result->answer);
    json_decref(result->notes);
    *result = (job_result){0};
}

bool pending_await(const pending_job *p, const run_observer *observer) {
    for (const double start = clock_seconds(); !p->is_decided(p);) {
        if (observer->on_progress) observer->on_progress(observer->context, &p->shown);
        if (!stop_sleep(fmin(0.1, 0.001 + (clock_seconds() - start) / 8))) return false;
    }
    return true;
}
