#include "work/owners.h"

#include "work/queue/reported.h"

path owners_file(const claim *c) { return claim_file(c, ".owners.json"); }

static label key_of(owner o, bool with_id) {
    return label_of("%s %s", o.is_queued ? "queue" : "command",
                    assignment_key(o.job, with_id).text);
}

/* AutoPrimeNet may have written an id into the line since the job last ran. */
static json_t *read_without(const claim *c, owner o) {
    json_t *owners = json_file_read(owners_file(c).text);
    json_object_del(owners, key_of(o, true).text);
    json_object_del(owners, key_of(o, false).text);
    return owners;
}

static bool write_owners(const claim *c, json_t *owners, failure *why) {
    const bool written = json_file_replace(owners_file(c).text, c->staging.text, owners, why);
    json_decref(owners);
    return written;
}

bool owners_enter(const claim *c, owner newcomer, const char *results_file, failure *why) {
    uint64_t size = 0;
    if (!results_size(results_file, &size, why)) return false;
    json_t *owners = read_without(c, newcomer);
    json_t *entry = json_pack("{sb ss sI}", "queued", newcomer.is_queued, "results_file",
                              results_file, "results_size", (json_int_t)size);
    assignment_put(entry, newcomer.job);
    json_put(owners, key_of(newcomer, true).text, entry);
    return write_owners(c, owners, why);
}

bool owners_leave(const claim *c, owner leaver, failure *why) {
    return write_owners(c, read_without(c, leaver), why);
}

bool owners_include_others(const claim *c, owner asker) {
    json_auto_t *others = read_without(c, asker);
    return json_object_size(others) > 0;
}

static const char *reason_of_entry(const claim *c, const json_t *entry, factored_set *factored) {
    const assignment job = assignment_in(entry, c);
    const char *results_file = json_text_in(entry, "results_file");
    factored_watch(factored, results_file);
    factored_update(factored);
    if (json_flag_in(entry, "queued") && factored_ends(factored, &job))
        return "a factor has been found";
    /* An older result of a job with no id is that of another run, which this one may be checking.
     */
    bool is_reported = false;
    reported_since(results_file, (uint64_t)json_number_in(entry, "results_size"), &job,
                   &is_reported, &(failure){0});
    return is_reported ? "it has its result" : NULL;
}

const char *owners_reason_to_remove(const claim *c, factored_set *factored) {
    json_auto_t *owners = json_file_read(owners_file(c).text);
    json_t *entry = NULL;
    const char *key = NULL, *reason = NULL;
    json_object_foreach(owners, key, entry) {
        if (!(reason = reason_of_entry(c, entry, factored))) break;
    }
    return reason;
}
