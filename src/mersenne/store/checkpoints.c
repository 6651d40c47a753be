#include "mersenne/store/checkpoints.h"

#include "base/log.h"
#include "mersenne/proof_spans.h"

#include <inttypes.h>
#include <string.h>

enum {
    KIND,
    LAST_ITERATION,
    START_TAG,
    BLOCK,
    ITERATION,
    SHIFT,
    ROLLBACKS,
    LEAST_LENGTH,
    PROOF_POWER,
    SECONDS,
    MICROSECONDS,
    FIRST_ERROR_COUNT,
    FIELD_COUNT = FIRST_ERROR_COUNT + ERROR_KINDS,
};

static const size_t FIELD_COUNTS[] = {17, 18, 19};
_Static_assert(FIELD_COUNT == 19, "a new field needs a new format version");

static record_format format_of(const test_state *state) {
    return (record_format){"CLLUCCKP", COUNT_OF(FIELD_COUNTS), state->modulus, FIELD_COUNTS,
                           state->sequence->residue_count};
}

static bool checkpoint_write(const char *file, const char *staging, const test_state *state,
                             failure *why) {
    const test_history *history = &state->history;
    const uint64_t microseconds = (uint64_t)(history->seconds * 1e6);
    uint32_t fields[FIELD_COUNT] = {
        [KIND] = state->sequence->stored_number,
        [LAST_ITERATION] = state->last_iteration,
        [START_TAG] = state->start_tag,
        [BLOCK] = state->block,
        [ITERATION] = state->iteration,
        [SHIFT] = state->shift,
        [ROLLBACKS] = state->rollbacks,
        [LEAST_LENGTH] = history->least_length,
        [PROOF_POWER] = history->proof_power,
        [SECONDS] = (uint32_t)(microseconds / 1000000),
        [MICROSECONDS] = (uint32_t)(microseconds % 1000000),
    };
    memcpy(fields + FIRST_ERROR_COUNT, history->errors, sizeof history->errors);
    mpz_srcptr residues[MAX_RESIDUES];
    for (size_t i = 0; i < MAX_RESIDUES; i++) residues[i] = state->residues[i];
    return record_write(file, staging, format_of(state), fields, residues, why);
}

static bool is_possible(const test_state *state, const test_state *start) {
    return state->iteration <= state->last_iteration && state->shift < state->modulus.exponent &&
           (state->block == 0) == (start->block == 0) &&
           state->history.proof_power <= proof_greatest_power(state->modulus.exponent) &&
           state->sequence->is_plausible(state);
}

/* A checkpoint of any other test than that of `start` counts as damaged. */
static record_outcome checkpoint_read(const char *file, const test_state *start, test_state *state,
                                      failure *why) {
    uint32_t fields[FIELD_COUNT];
    mpz_ptr residues[MAX_RESIDUES];
    for (size_t i = 0; i < MAX_RESIDUES; i++) residues[i] = state->residues[i];
    state_copy(state, start);
    const record_outcome outcome = record_read(file, format_of(start), fields, residues, why);
    if (outcome != RECORD_READ) return outcome;

    state->block = fields[BLOCK];
    state->iteration = fields[ITERATION];
    state->shift = fields[SHIFT];
    state->rollbacks = fields[ROLLBACKS];
    state->history = (test_history){.least_length = fields[LEAST_LENGTH],
                                    .proof_power = fields[PROOF_POWER],
                                    .seconds = fields[SECONDS] + fields[MICROSECONDS] * 1e-6};
    memcpy(state->history.errors, fields + FIRST_ERROR_COUNT, sizeof state->history.errors);

    if (fields[KIND] != start->sequence->stored_number ||
        fields[LAST_ITERATION] != start->last_iteration || fields[START_TAG] != start->start_tag) {
        fail(why, "%s belongs to another test", file);
    } else if (!is_possible(state, start)) {
        fail(why, "%s holds an impossible state", file);
    } else {
        return RECORD_READ;
    }
    return RECORD_DAMAGED;
}

enum { KEPT = 2, CONFIRMED_ITERATIONS = 10000 };

typedef struct {
    uint32_t iteration;
    bool verified;
} entry;

typedef struct {
    entry *entries; /* oldest first */
    size_t count;
} inventory;

static void inventory_free(inventory *found) { free(found->entries); }
#define auto_inventory RELEASED_BY(inventory_free) inventory

uint32_t anchor_iteration(const test_state *state) {
    const uint32_t last = state->last_iteration;
    return last > CONFIRMED_ITERATIONS ? last - CONFIRMED_ITERATIONS : last / 2;
}

static path file_of(const claim *c, entry e) {
    return claim_file(c,
                      label_of("-%010u%s.ckpt", e.iteration, e.verified ? "-verified" : "").text);
}

static int by_age(const void *a, const void *b) {
    const entry *x = a, *y = b;
    if (x->iteration != y->iteration) return x->iteration < y->iteration ? -1 : 1;
    return x->verified - y->verified;
}

static bool list_files(const claim *c, listing *files, failure *why) {
    return folder_list(c->folder.text, label_of("%s-", c->prefix.text).text, ".ckpt", files, why);
}

/* Returns whether the name is the usual one. */
static bool read_name(const claim *c, const char *name, entry *e) {
    *e = (entry){(uint32_t)strtoul(strchr(name, '-') + 1, NULL, 10),
                 strstr(name, "-verified") != NULL};
    return strcmp(file_of(c, *e).text, path_of("%s/%s", c->folder.text, name).text) == 0;
}

static bool take_inventory(const claim *c, inventory *found, failure *why) {
    auto_listing files = {0};
    const bool listed = list_files(c, &files, why);
    *found = (inventory){allocate(files.count, sizeof(entry)), 0};
    for (size_t i = 0; i < files.count; i++)
        found->count += read_name(c, files.names[i], &found->entries[found->count]);
    qsort(found->entries, found->count, sizeof(entry), by_age);
    return listed;
}

static bool prune(const claim *c, uint32_t anchor, failure *why) {
    auto_inventory found = {0};
    bool pruned = take_inventory(c, &found, why);
    size_t newer = 0, newer_verified = 0;
    for (size_t i = found.count; pruned && i-- > 0;) {
        const entry e = found.entries[i];
        const bool has_same_iteration =
            i + 1 < found.count && found.entries[i + 1].iteration == e.iteration;
        const bool wanted =
            newer < KEPT || (e.verified && newer_verified < KEPT) || e.iteration == anchor;
        if (has_same_iteration || !wanted) pruned = file_remove(file_of(c, e).text, why);
        newer += !has_same_iteration;
        newer_verified += e.verified;
    }
    return pruned;
}

static bool add_to_archive(const claim *c, const char *archive, const test_state *state,
                           failure *why) {
    const path file = path_of("%s/%s-%s-%010u-%016" PRIx64 ".ckpt", archive, c->prefix.text,
                              modulus_key(state->modulus).text, state->iteration,
                              residue_low_bits(state->residues[VALUE]));
    return folder_create(archive, why) && checkpoint_write(file.text, NULL, state, why);
}

bool checkpoints_save(const claim *c, const test_state *state, bool verified, const char *archive,
                      failure *why) {
    /* A verified file of the same iteration would win over the new file, and hide its newer error
     * counts. */
    verified = verified || file_exists(file_of(c, (entry){state->iteration, true}).text);
    return claim_check(c, why) &&
           checkpoint_write(file_of(c, (entry){state->iteration, verified}).text, c->staging.text,
                            state, why) &&
           prune(c, anchor_iteration(state), why) &&
           (!archive || state->iteration == 0 || add_to_archive(c, archive, state, why));
}

static bool set_aside(const char *file, const char *reason, failure *why) {
    return file_rename(file, path_of("%s.%s", file, reason).text, why);
}

static checkpoint_outcome load_entry(const claim *c, const test_state *start, entry e,
                                     test_state *state, failure *why) {
    const path file = file_of(c, e);
    record_outcome outcome = checkpoint_read(file.text, start, state, why);
    if (outcome == RECORD_READ && state->iteration != e.iteration) {
        fail(why, "%s holds another iteration than its name says", file.text);
        outcome = RECORD_DAMAGED;
    }
    if (outcome == RECORD_READ) return e.verified ? CHECKPOINT_VERIFIED : CHECKPOINT_UNVERIFIED;
    if (outcome == RECORD_REFUSED) return CHECKPOINT_FAILED;
    log_note("checkpoint %s; set aside as %s.damaged", why->text, file.text);
    return set_aside(file.text, "damaged", why) ? CHECKPOINT_NONE : CHECKPOINT_FAILED;
}

static bool adopt(const claim *c, const test_state *start, const char *file, failure *why) {
    AUTO_STATE(copy);
    const record_outcome outcome = checkpoint_read(file, start, &copy, why);
    const path usual = file_of(c, (entry){copy.iteration, false});
    if (outcome == RECORD_DAMAGED) log_note("not using a copy: %s", why->text);
    if (outcome != RECORD_READ || file_exists(usual.text)) return outcome != RECORD_REFUSED;
    log_note("taking %s as the checkpoint %s", file, usual.text);
    return file_rename(file, usual.text, why);
}

bool checkpoints_adopt_copies(const claim *c, const test_state *start, failure *why) {
    auto_listing files = {0};
    bool adopted = list_files(c, &files, why);
    for (size_t i = 0; adopted && i < files.count; i++) {
        if (!read_name(c, files.names[i], &(entry){0}))
            adopted = adopt(c, start, path_of("%s/%s", c->folder.text, files.names[i]).text, why);
    }
    return adopted;
}

uint32_t checkpoints_latest(const claim *c) {
    auto_inventory found = {0};
    take_inventory(c, &found, &(failure){0}); /* whoever loads one will hear of a failure */
    return found.count ? found.entries[found.count - 1].iteration : 0;
}

checkpoint_outcome checkpoints_load(const claim *c, const test_state *start, checkpoint_query query,
                                    test_state *state, failure *why) {
    auto_inventory found = {0};
    checkpoint_outcome outcome =
        take_inventory(c, &found, why) ? CHECKPOINT_NONE : CHECKPOINT_FAILED;
    for (size_t i = 0; outcome == CHECKPOINT_NONE && i < found.count; i++) {
        const entry e = found.entries[query.oldest ? i : found.count - 1 - i];
        if (e.iteration <= query.at_most && (e.verified || !query.verified_only))
            outcome = load_entry(c, start, e, state, why);
    }
    return outcome;
}

bool checkpoints_set_aside_after(const claim *c, uint32_t iteration, failure *why) {
    auto_inventory found = {0};
    bool done = take_inventory(c, &found, why) && claim_check(c, why);
    for (size_t i = 0; done && i < found.count; i++) {
        if (found.entries[i].iteration > iteration)
            done = set_aside(file_of(c, found.entries[i]).text, "suspect", why);
    }
    return done;
}

bool checkpoints_keep_evidence(const claim *c, const test_state *state, failure *why) {
    const path file =
        path_of("%s/prime-%s-%010u.ckpt", c->folder.text, c->prefix.text, state->iteration);
    return checkpoint_write(file.text, c->staging.text, state, why);
}

bool checkpoints_list(const claim *c, listing *files, failure *why) {
    return folder_find(c->folder.text, c->prefix.text, (const char *[]){CHECKPOINT_NAMES(""), NULL},
                       files, why);
}

bool checkpoints_clear(const claim *c, failure *why) {
    auto_listing files = {0};
    return checkpoints_list(c, &files, why) && files_remove(&files, why);
}
