#include "work/job_files.h"

#include "work/primenet.h"
#include "work/status_file.h"

static path owners_file(const claim *c) { return claim_file(c, ".owners.json"); }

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

static bool owners_leave(const claim *c, owner leaver, failure *why) {
    return write_owners(c, read_without(c, leaver), why);
}

static bool owners_include_others(const claim *c, owner asker) {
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

static bool list_work(const claim *c, listing *files, failure *why) {
    if (c->kind->prior) {
        const claim prior = claim_of_prior(c);
        if (!prior.kind->list_files(&prior, files, why)) return false;
    }
    return primenet_list_progress(c, files, why) && c->kind->list_files(c, files, why);
}

/* The records of energy and of owners go last, so that a kill leaves no work without its owners. */
static void list_records(const claim *c, listing *files) {
    listing_add_if_exists(files, energy_file(c).text);
    listing_add_if_exists(files, owners_file(c).text);
}

static bool remove_records(const claim *c, failure *why) {
    auto_listing files = {0};
    list_records(c, &files);
    return files_remove(&files, why);
}

static bool remove_records_if_alone(const claim *c, failure *why) {
    auto_listing files = {0};
    return list_work(c, &files, why) && (files.count > 0 || remove_records(c, why));
}

/* With no notes, these two remove the files of all jobs. */
static bool remove_prior_work(const claim *c, const json_t *notes, const run_options *run,
                              failure *why) {
    if (!c->kind->prior) return true;
    const claim prior = claim_of_prior(c);
    return prior.kind->remove_files(&prior, notes, run, why);
}

static bool remove_own_work(const claim *c, const json_t *notes, const run_options *run,
                            failure *why) {
    auto_listing progress_files = {0};
    return primenet_list_progress(c, &progress_files, why) && files_remove(&progress_files, why) &&
           c->kind->remove_files(c, notes, run, why);
}

bool job_files_list(const claim *c, listing *files, failure *why) {
    *files = (listing){0};
    const bool listed = list_work(c, files, why);
    list_records(c, files);
    return listed;
}

bool job_files_remove(const claim *c, failure *why) {
    return remove_prior_work(c, NULL, NULL, why) && remove_own_work(c, NULL, NULL, why) &&
           remove_records(c, why);
}

void job_files_tidy(const claim *c) { remove_records_if_alone(c, &(failure){0}); }

/* Another owner keeps the values of a job that a factor has ended, but not those of one that has
 * run to its end: it would report one run twice. */
bool job_files_remove_after(const claim *c, const job_ending *ended, const work_settings *settings,
                            failure *why) {
    const run_options *run = &settings->run;
    if (!remove_prior_work(c, ended->notes, run, why)) return false;
    if (ended->main_job_follows) return true;
    const bool is_shared = owners_include_others(c, ended->owner);
    return (is_shared || remove_prior_work(c, NULL, run, why)) &&
           ((is_shared && ended->is_of_prior_job) || remove_own_work(c, ended->notes, run, why)) &&
           owners_leave(c, ended->owner, why) && remove_records_if_alone(c, why);
}
