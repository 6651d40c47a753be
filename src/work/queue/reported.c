#include "work/queue/reported.h"

#include "jobs/kinds.h"
#include "mersenne/factors.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_KEPT_TEXT = 16 };

/* The key of all results that might answer a job, whatever its terms. */
static label key_of(const assignment *job) {
    assignment any = *job;
    memset(any.terms, 0, sizeof any.terms);
    return assignment_key(&any, true);
}

static void read_known_factors(const json_t *result, assignment *job) {
    EACH_JSON(factor, json_object_get(result, "known-factors")) {
        const size_t used = strlen(job->factors);
        snprintf(job->factors + used, sizeof job->factors - used, "%s%s", factor_index ? "," : "",
                 json_is_string(factor) ? json_string_value(factor) : "");
    }
}

/* A year's results take little memory as text, with only their numbers and short texts. */
static json_t *digest_of(json_t *result) {
    const char *key = NULL;
    json_t *value = NULL;
    void *next = NULL;
    json_object_foreach_safe(result, next, key, value) {
        if (json_is_object(value) || json_string_length(value) > LONGEST_KEPT_TEXT)
            json_object_del(result, key);
    }
    auto_free char *text = must_have(json_dumps(result, JSON_COMPACT));
    return json_string(text);
}

static void add_result(json_t *keys, json_t *result, bool with_id) {
    const char *id = json_text_in(result, "aid");
    assignment job = {.kind = kind_of_result(result), .modulus = number_in(result)};
    if (!job.kind || (with_id && strlen(id) != ASSIGNMENT_ID_DIGITS)) return;
    for (size_t i = 0; with_id && i < ASSIGNMENT_ID_DIGITS; i++)
        job.id[i] = (char)toupper((uint8_t)id[i]);
    read_known_factors(result, &job);
    const label key = key_of(&job);
    if (!json_object_get(keys, key.text)) json_put(keys, key.text, json_array());
    json_array_append_new(json_object_get(keys, key.text), digest_of(result));
}

static void take_assigned(void *keys, const char *text) {
    json_auto_t *result = strstr(text, "\"aid\"") ? json_loads(text, 0, NULL) : NULL;
    if (result) add_result(keys, result, true);
}

bool reported_update(reported_set *set, const char *results_file, const char *results_apart,
                     failure *why) {
    if (!set->keys) set->keys = json_object();
    return results_follow(&set->usual, results_file, take_assigned, set->keys, why) &&
           (!results_apart ||
            results_follow(&set->apart, results_apart, take_assigned, set->keys, why));
}

static bool has_answer(const json_t *keys, const assignment *job, bool needs_factor) {
    bool is_answered = false;
    const json_t *digests = json_object_get(keys, key_of(job).text);
    EACH_JSON(digest, digests) {
        json_auto_t *result = json_loads(json_string_value(digest), 0, NULL);
        is_answered |= needs_factor ? result_has_factor(result)
                                    : !job->kind->answers || job->kind->answers(result, job);
    }
    return is_answered;
}

/* An assignment ends too with the factor that its prior job finds. */
bool reported_has(const reported_set *set, const assignment *job) {
    if (!job->id[0]) return false;
    if (has_answer(set->keys, job, false)) return true;
    if (!job->kind->prior) return false;
    const assignment prior = assignment_of_prior(job);
    return has_answer(set->keys, &prior, true);
}

void reported_free(reported_set *set) { json_decref(set->keys); }

bool reported_since(const char *results_file, uint64_t offset, const assignment *job,
                    bool *is_reported, failure *why) {
    const bool has_id = job->id[0];
    json_auto_t *results = results_of(results_file, has_id ? 0 : offset, job->modulus, why);
    if (!results) return false;
    reported_set set = {.keys = json_object()};
    EACH_JSON(result, results) add_result(set.keys, result, has_id);
    *is_reported = has_id ? reported_has(&set, job) : has_answer(set.keys, job, false);
    reported_free(&set);
    return true;
}

void factored_watch(factored_set *set, const char *results_file) {
    for (size_t i = 0; i < set->files.count; i++) {
        if (strcmp(set->files.names[i], results_file) == 0) return;
    }
    set->readers = grow(set->readers, set->files.count, sizeof *set->readers);
    set->readers[set->files.count] = (results_reader){0};
    listing_add(&set->files, results_file);
}

/* A Fermat number is tested for its residue, whatever factors it has. */
static void take_factors(void *factors, const char *text) {
    json_auto_t *result = strstr(text, "\"factors\"") ? json_loads(text, 0, NULL) : NULL;
    const modulus m = number_in(result);
    const bool may_end_tests = m.exponent && m.exponent <= MAX_EXPONENT && !m.is_plus_one;
    const json_t *found = may_end_tests ? json_object_get(result, "factors") : NULL;
    EACH_JSON(factor, found) {
        if (json_is_string(factor) && json_string_length(factor) < MAX_LINE_BYTES &&
            factors_check(json_string_value(factor), m, &(failure){0}))
            json_object_set(factors, modulus_key(m).text, factor);
    }
}

bool factored_update(factored_set *set) {
    if (!set->factors) set->factors = json_object();
    const size_t before = json_object_size(set->factors);
    failure ignored;
    auto_listing usual = {0};
    folder_list(".", "results", ".txt", &usual, &ignored);
    for (size_t i = 0; i < usual.count; i++) factored_watch(set, usual.names[i]);
    for (size_t i = 0; i < set->files.count; i++)
        results_follow(&set->readers[i], set->files.names[i], take_factors, set->factors, &ignored);
    return json_object_size(set->factors) > before;
}

const char *factored_ends(const factored_set *set, const assignment *job) {
    if (!job->kind->prior || job->factors[0] || json_object_size(set->factors) == 0) return NULL;
    return json_string_value(json_object_get(set->factors, modulus_key(job->modulus).text));
}

void factored_free(factored_set *set) {
    json_decref(set->factors);
    listing_free(&set->files);
    free(set->readers);
}
