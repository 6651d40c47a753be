#include "jobs/pminus1/files.h"

#include "base/json_file.h"
#include "base/log.h"
#include "mersenne/store/checkpoints.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define KEPT_START "stage1-"

/* Stage 1 has no exact check, so its counts of errors end before that one. */
enum { ERROR_COUNTS = ERROR_WRONG_SUM };
_Static_assert(ERROR_COUNTS + 1 == ERROR_KINDS, "a new kind of error needs a new format version");

enum {
    B1,
    LENGTH,
    LEAST_LENGTH,
    SECONDS,
    FIRST_ERROR_COUNT,
    FIELD_COUNT = FIRST_ERROR_COUNT + ERROR_COUNTS
};

static const size_t FIELD_COUNTS[] = {11};
_Static_assert(FIELD_COUNT == 11, "a new field needs a new format version");

label stage1_prefix(const claim *c, uint64_t from, uint64_t b1) {
    return label_of("%s.%" PRIu64 ".stage1.%" PRIu64, c->prefix.text, b1, from);
}

static label stage2_stem(const claim *c, uint64_t b1, const grid *s) {
    return label_of("%s.%" PRIu64 ".stage2.%" PRIu64 ".%" PRIu64 ".%s.", c->prefix.text, b1,
                    s->above, s->b2, method_name(s->method));
}

label stage2_prefix(const claim *c, uint64_t b1, const grid *s) {
    return label_of("%s%u.%u", stage2_stem(c, b1, s).text, s->d, s->table);
}

/* The name goes on as <D>.<table>-<step>. Returns the step. */
static uint32_t read_stage2_name(const char *rest, grid *s) {
    uint32_t numbers[3] = {0};
    for (size_t i = 0; i < COUNT_OF(numbers) && *rest; i++) {
        char *end = NULL;
        numbers[i] = (uint32_t)strtoul(rest, &end, 10);
        rest = end + (*end != '\0');
    }
    s->d = numbers[0];
    s->table = numbers[1];
    return numbers[2];
}

bool stage2_find_begun(const claim *c, const budget *b, uint64_t b1, uint64_t above, uint64_t b2,
                       stage2_plan *plan, failure *why) {
    double furthest = 0;
    plan->seconds = INFINITY;
    for (stage2_method method = METHOD_PAIRING; method < METHODS; method++) {
        if (b->method != METHOD_CHEAPER && b->method != method) continue;
        grid shape = {method, above, b2, .batch = 0};
        const label stem = stage2_stem(c, b1, &shape);
        auto_listing files = {0};
        if (!folder_list(c->folder.text, stem.text, ".ckpt", &files, why)) return false;
        for (size_t i = 0; i < files.count; i++) {
            const double done = read_stage2_name(files.names[i] + strlen(stem.text), &shape);
            const stage2_plan begun = budget_fit(b, shape, b1);
            if (isinf(begun.seconds) || done / (double)grid_steps(&shape) <= furthest) continue;
            furthest = done / (double)grid_steps(&shape);
            *plan = begun;
        }
    }
    return true;
}

path stage1_result_file(const claim *c, uint64_t b1) {
    return claim_file(c, label_of(".%" PRIu64 ".stage1", b1).text);
}

path stage1_kept_file(const claim *c, uint64_t b1) {
    return path_of("%s/" KEPT_START "%" PRIu64 ".kept", c->folder.text, b1);
}

bool stage1_find_kept(const claim *c, uint64_t most_b1, uint64_t *b1, failure *why) {
    auto_listing files = {0};
    *b1 = 0;
    if (!folder_list(c->folder.text, KEPT_START, ".kept", &files, why)) return false;
    for (size_t i = 0; i < files.count; i++) {
        const uint64_t bound = strtoull(files.names[i] + strlen(KEPT_START), NULL, 10);
        if (bound >= LEAST_B1 && bound <= most_b1 && file_exists(stage1_kept_file(c, bound).text))
            *b1 = LARGER(*b1, bound);
    }
    return true;
}

static record_format result_format(const claim *c) {
    return (record_format){"CLLUCPM1", 1, c->modulus, FIELD_COUNTS, 1};
}

bool stage1_result_write(const claim *c, const char *file, const stage1_result *result,
                         failure *why) {
    uint32_t fields[FIELD_COUNT] = {[B1] = (uint32_t)result->b1,
                                    [LENGTH] = result->length,
                                    [LEAST_LENGTH] = result->history.least_length,
                                    [SECONDS] = (uint32_t)result->history.seconds};
    memcpy(fields + FIRST_ERROR_COUNT, result->history.errors, ERROR_COUNTS * sizeof *fields);
    return claim_check(c, why) && record_write(file, c->staging.text, result_format(c), fields,
                                               (mpz_srcptr[]){result->value}, why);
}

bool stage1_result_read(const claim *c, const char *file, uint64_t b1, stage1_result *result,
                        failure *why) {
    uint32_t fields[FIELD_COUNT];
    result->b1 = 0;
    if (file_is_missing(file)) return true;
    const record_outcome outcome =
        record_read(file, result_format(c), fields, (mpz_ptr[]){result->value}, why);
    if (outcome == RECORD_REFUSED) return false;
    if (outcome == RECORD_READ && fields[B1] == b1 && mpz_sgn(result->value) != 0) {
        result->b1 = b1;
        result->length = fields[LENGTH];
        result->history =
            (test_history){.least_length = fields[LEAST_LENGTH], .seconds = fields[SECONDS]};
        memcpy(result->history.errors, fields + FIRST_ERROR_COUNT, ERROR_COUNTS * sizeof *fields);
        return true;
    }
    if (outcome == RECORD_READ) fail(why, "%s holds no result for the B1 in its name", file);
    log_note("%s; set aside as %s.damaged", why->text, file);
    return file_rename(file, path_of("%s.damaged", file).text, why);
}

static path register_file(const claim *c) { return claim_file(c, ".bounds.json"); }

/* The bits factored and the tests saved matter only to a bound that is left open. */
label pminus1_job_name(const pminus1_input *input) {
    const factoring_request *r = &input->factoring;
    const char *factors = input->factors ? input->factors : "";
    const bool is_open = !r->b1 || !r->b2;
    return label_of("%" PRIu64 " %" PRIu64 " %" PRIu64 " %g %g %lx", r->b1, r->b2, r->b2_start,
                    is_open ? r->factored_bits : 0, is_open ? r->tests_saved : 0,
                    text_crc(factors));
}

static uint64_t number_in(const json_t *entry, const char *key) {
    return (uint64_t)fmax(0, fmin(json_number_in(entry, key), 0x1p62));
}

static begun_bounds bounds_in(const json_t *entry) {
    const bounds found = {number_in(entry, "b1"), number_in(entry, "b2")};
    const bool is_valid =
        found.b1 >= LEAST_B1 && found.b1 <= MOST_B1 && found.b2 >= NO_STAGE2 && found.b2 <= MOST_B2;
    return is_valid ? (begun_bounds){found, number_in(entry, "memory")} : (begun_bounds){0};
}

static bool is_of_job(const json_t *entry, const char *job_name) {
    return strcmp(json_text_in(entry, "job"), job_name) == 0;
}

/* The file's first format has one pair of chosen bounds, and does not say whose. They go to the
 * first job that could have chosen them. */
static bounds unclaimed_bounds(const json_t *all, const factoring_request *request) {
    const bounds found = bounds_in(all).bounds;
    const bool suits =
        (!request->b1 || request->b1 == found.b1) && (!request->b2 || request->b2 == found.b2);
    return suits && (!request->b1 || !request->b2) ? found : (bounds){0, 0};
}

begun_bounds begun_bounds_read(const claim *c, const pminus1_input *input, size_t index) {
    json_auto_t *all = json_file_read(register_file(c).text);
    const label name = pminus1_job_name(input);
    begun_bounds found = {0};
    size_t count = 0;
    EACH_JSON(entry, json_object_get(all, "jobs")) {
        if (is_of_job(entry, name.text) && count++ == index) found = bounds_in(entry);
    }
    if (count == 0 && index == 0) found.bounds = unclaimed_bounds(all, &input->factoring);
    return found;
}

static void drop_unclaimed_bounds(json_t *all) {
    json_object_del(all, "b1");
    json_object_del(all, "b2");
}

bool begun_bounds_add(const claim *c, const pminus1_input *input, begun_bounds begun,
                      failure *why) {
    json_auto_t *all = json_file_read(register_file(c).text);
    const label name = pminus1_job_name(input);
    const bounds chosen = begun.bounds;
    bool is_there = false;
    if (!json_is_array(json_object_get(all, "jobs"))) json_put(all, "jobs", json_array());
    EACH_JSON(entry, json_object_get(all, "jobs")) {
        is_there |= is_of_job(entry, name.text) && number_in(entry, "b1") == chosen.b1 &&
                    number_in(entry, "b2") == chosen.b2;
    }
    if (unclaimed_bounds(all, &input->factoring).b1 == chosen.b1) drop_unclaimed_bounds(all);
    json_array_append_new(json_object_get(all, "jobs"),
                          json_pack("{ss sI sI sI sI}", "job", name.text, "b1",
                                    (json_int_t)chosen.b1, "b2", (json_int_t)chosen.b2, "above",
                                    (json_int_t)bounds_stage2_above(&input->factoring, chosen),
                                    "memory", (json_int_t)begun.memory));
    return is_there || json_file_replace(register_file(c).text, c->staging.text, all, why);
}

/* The parts of names that follow the prefix, the B1 and a dot. */
static const char *const STAGE1_NAMES[] = {"stage1", "stage1.damaged", CHECKPOINT_NAMES("stage1.#"),
                                           NULL};
static const char *const STAGE2_NAMES[] = {CHECKPOINT_NAMES("stage2.#.#.pairing.#.#"),
                                           CHECKPOINT_NAMES("stage2.#.#.polynomial.#.#"), NULL};

static bool list_stage(const claim *c, uint64_t b1, const char *const *names, listing *files,
                       failure *why) {
    return folder_find(c->folder.text, label_of("%s.%" PRIu64 ".", c->prefix.text, b1).text, names,
                       files, why);
}

static bool is_of_entry(const claim *c, const char *file, const json_t *entry) {
    const path start = claim_file(c, label_of(".%" PRIu64 ".stage2.%" PRIu64 ".%" PRIu64 ".",
                                              number_in(entry, "b1"), number_in(entry, "above"),
                                              number_in(entry, "b2"))
                                         .text);
    return starts_with(file, start.text);
}

static bool is_of_any(const claim *c, const char *file, const json_t *entries) {
    EACH_JSON(entry, entries) {
        if (is_of_entry(c, file, entry)) return true;
    }
    return false;
}

/* A stage 2 that no entry names may be from before the register, and then needs its stage 1 too.
 * A job that is itself from before has no entries, and takes every such one with it. */
static bool remove_stages(const claim *c, uint64_t b1, const json_t *own, const json_t *others,
                          failure *why) {
    auto_listing second = {0}, first = {0};
    if (!list_stage(c, b1, STAGE2_NAMES, &second, why)) return false;
    bool is_needed = false;
    for (size_t i = 0; i < second.count; i++) {
        const char *file = second.names[i];
        const bool goes = (!own || is_of_any(c, file, own)) && !is_of_any(c, file, others);
        if (goes && !file_remove(file, why)) return false;
        is_needed |= !goes;
    }
    EACH_JSON(entry, others) is_needed |= number_in(entry, "b1") == b1;
    return is_needed || (list_stage(c, b1, STAGE1_NAMES, &first, why) && files_remove(&first, why));
}

bool pminus1_files_remove(const claim *c, const char *job_name, uint64_t b1, failure *why) {
    json_auto_t *all = json_file_read(register_file(c).text);
    json_auto_t *own = json_array(), *others = json_array();
    EACH_JSON(entry, json_object_get(all, "jobs")) {
        json_array_append(is_of_job(entry, job_name) ? own : others, entry);
    }
    const bool is_registered = *job_name;
    if (json_array_size(own) > 0) b1 = number_in(json_array_get(own, 0), "b1");
    if (!is_registered && number_in(all, "b1") == b1) drop_unclaimed_bounds(all);
    json_object_del(all, "jobs");
    if (json_array_size(others) > 0) json_object_set(all, "jobs", others);
    return !b1 || (remove_stages(c, b1, is_registered ? own : NULL, others, why) &&
                   json_file_replace(register_file(c).text, c->staging.text, all, why));
}

bool pminus1_files_list(const claim *c, listing *files, failure *why) {
    auto_listing names = {0};
    const label start = label_of("%s.", c->prefix.text);
    bool listed = folder_list(c->folder.text, start.text, "", &names, why);
    uint64_t last_b1 = 0;
    for (size_t i = 0; listed && i < names.count; i++) {
        const uint64_t b1 = strtoull(names.names[i] + strlen(start.text), NULL, 10);
        if (b1 > last_b1)
            listed = list_stage(c, b1, STAGE2_NAMES, files, why) &&
                     list_stage(c, b1, STAGE1_NAMES, files, why);
        last_b1 = LARGER(last_b1, b1);
    }
    listing_add_if_exists(files, register_file(c).text);
    return listed;
}
