#include "work/primenet.h"

#include "base/log.h"

#include <string.h>

bool primenet_list_progress(const claim *c, listing *files, failure *why) {
    const label pattern = label_of("#.%s", c->prefix.text);
    return folder_find(c->folder.text, label_of("%u-", c->modulus.exponent).text,
                       (const char *[]){pattern.text, NULL}, files, why);
}

static bool remove_progress_except(const claim *c, const char *kept, failure *why) {
    auto_listing files = {0};
    bool removed = primenet_list_progress(c, &files, why);
    for (size_t i = 0; removed && i < files.count; i++) {
        if (strcmp(path_last_part(files.names[i]), kept) != 0)
            removed = file_remove(files.names[i], why);
    }
    return removed;
}

static bool publish(const claim *c, const test_state *state, failure *why) {
    const label line = label_of(
        "OWL %s 13 N=1*2^%u-1 %s time=%f\n", state->sequence->name, state->modulus.exponent,
        state->sequence->progress_fields(state).text, state->history.seconds);
    const label name =
        label_of("%u-%u.%s", state->modulus.exponent, state->iteration, c->prefix.text);
    return file_replace_text(path_of("%s/%s", c->folder.text, name.text).text, c->staging.text,
                             line.text, why) &&
           remove_progress_except(c, name.text, why);
}

/* While a stage of a test's prior job runs, its speed is published as that of a first iteration of
 * the test. */
static bool publish_speed(const claim *c, const test_state *stage, failure *why) {
    auto_listing files = {0};
    if (!primenet_list_progress(c, &files, why)) return false;
    const bool has_progress = files.count > 0;
    AUTO_STATE(first);
    first.sequence = c->kind->sequence;
    first.modulus = c->modulus;
    first.iteration = 1;
    first.history.seconds =
        stage->history.seconds / stage->iteration / stage->sequence->iteration_squarings;
    return has_progress || publish(c, &first, why);
}

bool primenet_publish_progress(const claim *c, const test_state *state, failure *why) {
    /* AutoPrimeNet divides by the iteration. */
    if (c->modulus.is_plus_one || state->iteration == 0 || !c->kind->sequence ||
        !c->kind->sequence->progress_fields)
        return true;
    return (state->sequence->stage ? publish_speed : publish)(c, state, why);
}

static const char *why_unserved(const work_settings *settings, size_t workers, const char *name) {
    if (strcmp(name, "worktodo.txt") == 0)
        return settings->autoprimenet
                   ? "with autoprimenet, worker 0 reads worktodo-0.txt; move its lines there"
                   : NULL;
    const size_t start = strlen("worktodo-"), digits = strspn(name + start, DECIMAL_DIGITS);
    if (name[start - 1] != '-' || digits == 0 || strcmp(name + start + digits, ".txt") != 0)
        return NULL;
    if (!settings->autoprimenet)
        return settings->queue_file
                   ? NULL
                   : "that is one of AutoPrimeNet's; put autoprimenet = true; in the settings";
    return strtoull(name + start, NULL, 10) < workers
               ? NULL
               : "there is no such worker; name more devices, or move its lines and lower "
                 "AutoPrimeNet's NumWorkers";
}

void primenet_note_unserved_queues(const work_settings *settings, size_t workers) {
    static json_t *noted;
    auto_listing files = {0};
    failure ignored; /* the workers say so */
    if (!noted) noted = json_object();
    folder_list(".", "worktodo", ".txt", &files, &ignored);
    for (size_t i = 0; i < files.count; i++) {
        const char *name = files.names[i], *cause = why_unserved(settings, workers, name);
        uint64_t size = 0;
        if (!cause || json_object_get(noted, name) || !file_size(name, &size, &ignored) ||
            size == 0)
            continue;
        log_note("no worker serves %s: %s", name, cause);
        json_put(noted, name, json_true());
    }
}
