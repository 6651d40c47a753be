#include "work/job_files.h"

#include "mersenne/pminus1/files.h"
#include "mersenne/store/checkpoints.h"
#include "work/energy.h"
#include "work/primenet.h"

static claim owed_claim(const claim *c) {
    claim owed = *c;
    owed.kind = pminus1_owed_by(c->kind);
    return owed;
}

static void add_if_present(listing *files, path file) {
    if (file_exists(file.text)) listing_add(files, file.text);
}

static bool list_sequence(const claim *c, listing *files, failure *why) {
    add_if_present(files, claim_proof_file(c));
    return primenet_list_progress(c, files, why) && checkpoints_list(c, files, why);
}

static bool list_work(const claim *c, listing *files, failure *why) {
    const claim owed = owed_claim(c);
    return pminus1_files_list(owed.kind ? &owed : c, files, why) && list_sequence(c, files, why) &&
           (!c->kind->has_proof || storage_list(c, files, why));
}

/* These go last, so that a kill leaves no work without its owners. */
static void list_notes(const claim *c, listing *files) {
    add_if_present(files, energy_file(c));
    add_if_present(files, owners_file(c));
}

static bool remove_notes(const claim *c, failure *why) {
    listing files = {0};
    list_notes(c, &files);
    return files_remove(&files, why);
}

bool job_files_list(const claim *c, listing *files, failure *why) {
    *files = (listing){0};
    const bool listed = list_work(c, files, why);
    list_notes(c, files);
    return listed;
}

bool job_files_remove(const claim *c, failure *why) {
    const point_store points = storage_noted_points(c->exponent);
    listing files;
    const bool removed = job_files_list(c, &files, why) && files_remove(&files, why);
    listing_free(&files);
    if (c->kind->has_proof && !name_is_link(path_folder(points.folder.text).text))
        storage_remove_empty_folders(&points);
    return removed;
}

static bool remove_notes_if_alone(const claim *c, failure *why) {
    listing files = {0};
    const bool removed = list_work(c, &files, why) && (files.count > 0 || remove_notes(c, why));
    listing_free(&files);
    return removed;
}

void job_files_tidy(const claim *c) { remove_notes_if_alone(c, &(failure){0}); }

/* Even another owner cannot keep the values of a finished test: it would report one run twice. */
static bool remove_test(const claim *c, bool with_all_factoring, const work_settings *settings,
                        failure *why) {
    const claim owed = owed_claim(c);
    listing files = {0};
    if (c->kind->input_file) listing_add(&files, c->kind->input_file(c->exponent).text);
    const bool removed =
        (!owed.kind || !with_all_factoring || pminus1_files_list(&owed, &files, why)) &&
        list_sequence(c, &files, why) && files_remove(&files, why) &&
        (!c->kind->has_proof || storage_clear(&settings->run.points, c, why));
    listing_free(&files);
    return removed && remove_notes(c, why);
}

bool job_files_remove_after(const claim *c, const job_ending *ended, const work_settings *settings,
                            failure *why) {
    const claim owed = owed_claim(c);
    if (!pminus1_files_remove(owed.kind ? &owed : c, ended->pminus1_name, ended->b1, why))
        return false;
    if (ended->test_follows) return true;
    const bool is_shared = owners_include_others(c, ended->owner);
    if (c->kind == &PMINUS1_JOB || (ended->b1 && is_shared))
        return owners_leave(c, ended->owner, why) && remove_notes_if_alone(c, why);
    return remove_test(c, !is_shared, settings, why);
}
