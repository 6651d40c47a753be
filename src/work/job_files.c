#include "work/job_files.h"

#include "work/energy.h"
#include "work/primenet.h"

static bool list_work(const claim *c, listing *files, failure *why) {
    if (c->kind->prior) {
        const claim prior = claim_of_prior(c);
        if (!prior.kind->list_files(&prior, files, why)) return false;
    }
    return primenet_list_progress(c, files, why) && c->kind->list_files(c, files, why);
}

/* These go last, so that a kill leaves no work without its owners. */
static void list_records(const claim *c, listing *files) {
    if (file_exists(energy_file(c).text)) listing_add(files, energy_file(c).text);
    if (file_exists(owners_file(c).text)) listing_add(files, owners_file(c).text);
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

/* With no notes, these take the files of all jobs. */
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
