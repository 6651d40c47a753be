#include "work/result.h"

#include "base/clock.h"
#include "base/memory.h"

#include <inttypes.h>
#include <jansson.h>

uint32_t result_error_code(const job_kind *kind, const test_history *history) {
    const uint32_t *errors = history->errors;
    const uint32_t failed_checks =
        errors[ERROR_CHECK] + errors[ERROR_DISAGREEMENT] + errors[ERROR_WRONG_SUM];
    return SMALLER(failed_checks, 15) << kind->check_error_bit |
           SMALLER(errors[ERROR_ROUNDOFF], 63) << 8 | SMALLER(errors[ERROR_ZERO], 1) << 14 |
           SMALLER(errors[ERROR_INVALID_DATA] + errors[ERROR_TRANSFER], 15) << 16 |
           SMALLER(errors[ERROR_REPEATED_ROUNDOFF], 63) << 24;
}

static json_t *error_counts(const job_kind *kind, const test_history *history) {
    const uint32_t *errors = history->errors;
    const struct {
        const char *name;
        uint32_t count;
    } rare[] = {
        {"Roundoff", errors[ERROR_ROUNDOFF]},         {"zero", errors[ERROR_ZERO]},
        {"invalid-data", errors[ERROR_INVALID_DATA]}, {"transfer", errors[ERROR_TRANSFER]},
        {"twin", errors[ERROR_DISAGREEMENT]},         {"exact-check", errors[ERROR_WRONG_SUM]}};
    json_t *counts = json_object();
    json_put(counts, kind->check_key, json_integer(errors[ERROR_CHECK]));
    for (size_t i = 0; i < COUNT_OF(rare); i++) {
        if (rare[i].count) json_put(counts, rare[i].name, json_integer(rare[i].count));
    }
    return counts;
}

char *result_json(const assignment *job, const test_result *result, const work_settings *settings) {
    json_t *line = json_object();
    const job_input input = assignment_input(job);
    result->kind->put_answer(line, &input, &result->verdict);
    json_put(line, "fft-length", json_integer(result->length));
    if (!result->verdict.b1) json_put(line, "shift-count", json_integer(result->shift));
    json_put_text(line, "error-code",
                  label_of("%08" PRIX32, result_error_code(result->kind, &result->history)).text);
    json_put(line, "errors", error_counts(result->kind, &result->history));
    if (result->history.proof_power) {
        json_put(line, "proof",
                 json_pack("{si si si ss}", "version", 2, "power", (int)result->history.proof_power,
                           "hashsize", 64, "md5", result->verdict.proof_md5.text));
    }
    json_put(line, "program",
             json_pack("{ss ss si}", "name", "cllucas", "version", CLLUCAS_VERSION, "port",
                       PRIMENET_PORT));
    json_put_text(line, "timestamp", clock_utc_text().text);
    json_put_text(line, "user", settings->user);
    json_put_text(line, "computer", settings->computer);
    json_put_text(line, "aid", job->id);
    char *text = must_have(json_dumps(line, JSON_COMPACT | JSON_ENSURE_ASCII));
    json_decref(line);
    return text;
}

label result_announcement(const assignment *job, const test_result *result) {
    const job_input input = assignment_input(job);
    const label answer = result->kind->announce(&input, &result->verdict);
    return label_of("M( %" PRIu32 " )%s, n = %" PRIu32 ", cllucas v" CLLUCAS_VERSION, job->exponent,
                    answer.text, result->length);
}
