#include "work/queue/factored.h"

#include "base/memory.h"
#include "mersenne/factors.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static label key_of(modulus m) { return label_of("%" PRIu32, m.exponent); }

void factored_watch(factored_set *set, const char *results_file) {
    for (size_t i = 0; i < set->files.count; i++) {
        if (strcmp(set->files.names[i], results_file) == 0) return;
    }
    set->readers = grow(set->readers, set->files.count, sizeof *set->readers);
    set->readers[set->files.count] = (results_reader){0};
    listing_add(&set->files, results_file);
}

static void take_factors(void *factors, const char *text) {
    json_auto_t *result = strstr(text, "\"factors\"") ? json_loads(text, 0, NULL) : NULL;
    json_t *factor = NULL;
    const json_int_t exponent = json_integer_value(json_object_get(result, "exponent"));
    const json_t *found =
        exponent > 0 && exponent <= MAX_EXPONENT ? json_object_get(result, "factors") : NULL;
    const modulus m = {(uint32_t)exponent};
    size_t i = 0;
    json_array_foreach(found, i, factor) {
        if (json_is_string(factor) && json_string_length(factor) < MAX_LINE_BYTES &&
            factors_check(json_string_value(factor), m, &(failure){0}))
            json_object_set(factors, key_of(m).text, factor);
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
    return json_string_value(json_object_get(set->factors, key_of(job->modulus).text));
}

void factored_free(factored_set *set) {
    json_decref(set->factors);
    listing_free(&set->files);
    free(set->readers);
}
