#include "work/queue/reported.h"

#include "base/json_file.h"
#include "base/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static const job_kind *kind_of(const json_t *result) {
    const char *type = json_text_in(result, "worktype");
    for (const job_kind *const *kind = JOB_KINDS; *kind; kind++) {
        if (strcmp(type, (*kind)->worktype) == 0) return *kind;
    }
    return strcmp(type, "PM1") == 0 ? &PMINUS1_JOB : NULL;
}

static double bound_in(const json_t *result, const char *key, const char *other_spelling) {
    return fmax(json_number_in(result, key), json_number_in(result, other_spelling));
}

/* Of the P-1 for this assignment, whatever its bounds and its line. */
static label factoring_key(const assignment *job) {
    assignment any = *job;
    any.kind = &PMINUS1_JOB;
    any.residue_type = RESIDUE_USUAL;
    any.factoring = (factoring_request){0};
    return assignment_key(&any, true);
}

/* A bound that was left open is answered only by one that was chosen too. */
static bool answers_bounds(const json_t *result, const factoring_request *request) {
    const double b1 = bound_in(result, "b1", "B1"), b2 = fmax(b1, bound_in(result, "b2", "B2"));
    const double start = json_number_in(result, "b2-start"), end = json_number_in(result, "b2-end");
    const char *given = json_text_in(result, "given");
    const bool has_primes = b2 >= (double)request->b2 ||
                            (end >= (double)request->b2 && start <= (double)request->b2_start);
    return (request->b1 ? b1 >= (double)request->b1 : !strstr(given, "b1")) &&
           (request->b2 ? has_primes : !strstr(given, "b2"));
}

static void read_known_factors(const json_t *result, assignment *job) {
    size_t i = 0;
    const json_t *factor = NULL;
    json_array_foreach(json_object_get(result, "known-factors"), i, factor) {
        const size_t used = strlen(job->factors);
        snprintf(job->factors + used, sizeof job->factors - used, "%s%s", i ? "," : "",
                 json_is_string(factor) ? json_string_value(factor) : "");
    }
}

static void add_result(json_t *keys, json_t *result, bool with_id) {
    const char *id = json_text_in(result, "aid");
    const json_int_t residue = json_integer_value(json_object_get(result, "residue-type"));
    assignment job = {
        .kind = kind_of(result),
        .exponent = (uint32_t)json_integer_value(json_object_get(result, "exponent")),
        .squarings = (uint32_t)json_integer_value(json_object_get(result, "squarings")),
        .residue_type = residue > 1 && residue < 5 ? (residue_type)residue : RESIDUE_USUAL};
    if (!job.kind || (with_id && strlen(id) != ASSIGNMENT_ID_DIGITS)) return;
    for (size_t i = 0; with_id && i < ASSIGNMENT_ID_DIGITS; i++)
        job.id[i] = (char)toupper((uint8_t)id[i]);
    read_known_factors(result, &job);

    if (job.kind == &PMINUS1_JOB) {
        const label key = factoring_key(&job);
        if (!json_object_get(keys, key.text)) json_put(keys, key.text, json_array());
        json_array_append(json_object_get(keys, key.text), result);
        return;
    }
    /* A prime has no residue, and so answers a line of any type. */
    const bool has_residue = json_object_get(result, "res64") != NULL;
    for (; job.residue_type <= RESIDUE_BEFORE_LAST; job.residue_type++) {
        json_object_set_new(keys, assignment_key(&job, true).text, json_true());
        if (has_residue) break;
    }
}

static void take_assigned(void *keys, const char *text) {
    json_t *result = strstr(text, "\"aid\"") ? json_loads(text, 0, NULL) : NULL;
    if (result) add_result(keys, result, true);
    json_decref(result);
}

bool reported_update(reported_set *set, const char *results_file, failure *why) {
    if (!set->keys) set->keys = json_object();
    return results_follow(&set->reader, results_file, take_assigned, set->keys, why);
}

/* A factor answers any bounds. */
static bool has_factoring(const json_t *keys, const assignment *job, bool needs_factor) {
    size_t i = 0;
    const json_t *result = NULL, *results = json_object_get(keys, factoring_key(job).text);
    json_array_foreach(results, i, result) {
        if (strcmp(json_text_in(result, "status"), "F") == 0 ||
            (!needs_factor && answers_bounds(result, &job->factoring)))
            return true;
    }
    return false;
}

static bool has_answer(const json_t *keys, const assignment *job) {
    return job->kind == &PMINUS1_JOB
               ? has_factoring(keys, job, false)
               : json_object_get(keys, assignment_key(job, true).text) != NULL;
}

/* An assignment ends with the factor that its own P-1 finds. */
bool reported_has(const reported_set *set, const assignment *job) {
    return job->id[0] && (has_answer(set->keys, job) ||
                          (job->kind->tests_primality && has_factoring(set->keys, job, true)));
}

bool reported_has_factoring(const reported_set *set, const assignment *job) {
    return job->id[0] && has_factoring(set->keys, job, false);
}

void reported_free(reported_set *set) { json_decref(set->keys); }

typedef struct {
    uint32_t exponent;
    label digits;
    json_t *results;
} selection;

static void take_of_exponent(void *context, const char *text) {
    const selection *s = context;
    json_t *result = strstr(text, s->digits.text) ? json_loads(text, 0, NULL) : NULL;
    if (json_number_in(result, "exponent") == s->exponent) json_array_append(s->results, result);
    json_decref(result);
}

static json_t *results_of(const char *file, uint64_t offset, uint32_t exponent, failure *why) {
    selection s = {exponent, label_of("%" PRIu32, exponent), json_array()};
    if (results_scan(file, &offset, take_of_exponent, &s, why)) return s.results;
    json_decref(s.results);
    return NULL;
}

bool reported_since(const char *results_file, uint64_t offset, const assignment *job,
                    bool *is_reported, failure *why) {
    const bool has_id = job->id[0];
    json_t *results = results_of(results_file, has_id ? 0 : offset, job->exponent, why),
           *result = NULL;
    if (!results) return false;
    reported_set set = {.keys = json_object()};
    size_t i = 0;
    json_array_foreach(results, i, result) add_result(set.keys, result, has_id);
    *is_reported = has_id ? reported_has(&set, job) : has_answer(set.keys, job);
    reported_free(&set);
    json_decref(results);
    return true;
}

bool reported_bounds(const char *results_file, uint32_t exponent, uint64_t b1, uint64_t b2,
                     bool *is_reported, failure *why) {
    json_t *results = results_of(results_file, 0, exponent, why), *result = NULL;
    if (!results) return false;
    size_t i = 0;
    *is_reported = false;
    json_array_foreach(results, i, result) {
        *is_reported |= kind_of(result) == &PMINUS1_JOB &&
                        answers_bounds(result, &(factoring_request){.b1 = b1, .b2 = b2});
    }
    json_decref(results);
    return true;
}
