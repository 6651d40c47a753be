#include "daemon/job_folders.h"

#include "daemon/served.h"
#include "work/delivery.h"
#include "work/job_files.h"
#include "work/queue/merge.h"

static uint64_t bytes_of(modulus m) {
    return folder_bytes(modulus_folder(m).text) + storage_bytes_elsewhere(m);
}

bool job_folders_bytes(uint64_t *total, failure *why) {
    auto_listing names = {0};
    *total = 0;
    if (!folder_list(".", MODULUS_FOLDER_START, "", &names, why)) return false;
    for (size_t i = 0; i < names.count; i++) {
        const modulus m = modulus_of_folder(names.names[i]);
        if (m.exponent) *total += bytes_of(m);
    }
    return true;
}

typedef struct {
    const cleaning *order;
    json_t *queued; /* a set of kinds with exponents */
    factored_set factored;
} survey;

static label key_of(const job_kind *kind, modulus m) {
    return label_of("%s %s", kind->name, modulus_key(m).text);
}

/* A line that a factor has ended needs nothing, though no worker has removed it yet. */
static bool add_lines(survey *s, const char *file, failure *why) {
    auto_queue_text queue = {0};
    assignment job;
    if (!queue_text_read(file, &queue, why)) return false;
    queue_text_keep_last_line(&queue);
    for (queue_line line = {0}; queue_next_job(&queue, NULL, &line, &job);) {
        if (!factored_ends(&s->factored, &job))
            json_put(s->queued, key_of(job.kind, job.modulus).text, json_true());
    }
    return true;
}

/* A line moves from an .add file through a merging one into its queue, so they are read in that
 * order. */
static bool add_queue(survey *s, const char *file, failure *why) {
    auto_listing waiting = {0};
    bool is_read = merge_list_waiting(file, &waiting, why);
    for (size_t i = waiting.count; is_read && i-- > 0;)
        is_read = add_lines(s, waiting.names[i], why);
    return is_read && add_lines(s, file, why);
}

static bool read_folder(survey *s, const work_settings *settings, failure *why) {
    auto_served_files files = {0};
    bool is_read = served_files_find(settings, &files, why);
    for (size_t i = 0; i < files.results.count; i++)
        factored_watch(&s->factored, files.results.names[i]);
    factored_update(&s->factored);
    for (size_t i = 0; is_read && i < files.queues.count; i++)
        is_read = add_queue(s, files.queues.names[i], why);
    return is_read;
}

static void judge(survey *s, const claim *c, bool is_running, stored_work *work) {
    const bool is_unreported = claim_has_result(c) || delivery_has_prior_result(c);
    const char *needless = is_running || is_unreported ? NULL
                           : s->order->named_count     ? "you named it"
                                                       : owners_reason_to_remove(c, &s->factored);
    work->state = needless                      ? WORK_NEEDLESS
                  : is_running || is_unreported ? WORK_IN_USE
                                                : WORK_UNFINISHED;
    work->reason = needless        ? needless
                   : is_running    ? "its job is running"
                   : is_unreported ? "its result is not yet reported"
                                   : "it is unfinished";
}

/* The verdict is reached again under the claim, which keeps any job from starting meanwhile. */
static bool remove_work(survey *s, stored_work *work, failure *why) {
    claim c = claim_of(work->kind, work->modulus);
    const lock_outcome outcome = claim_try(&c, why);
    if (outcome == LOCK_FAILED) return false;
    judge(s, &c, outcome == LOCK_BUSY, work);
    const bool is_done = work->state != WORK_NEEDLESS || job_files_remove(&c, why);
    if (outcome == LOCK_TAKEN) claim_release(&c);
    return is_done;
}

static bool clean_kind(survey *s, const job_kind *kind, modulus m, bool *has_files, failure *why) {
    const claim c = claim_of(kind, m);
    stored_work work = {.modulus = m, .kind = kind};
    auto_listing files = {0};
    const bool is_listed = job_files_list(&c, &files, why);
    for (size_t i = 0; i < files.count; i++) {
        file_facts about;
        if (disk_link_facts(files.names[i], &about)) work.bytes += about.size;
    }
    const bool is_running = claim_is_taken(&c),
               is_there = files.count > 0 || is_running || claim_has_result(&c);
    *has_files = *has_files || is_there;
    if (!is_listed || !is_there ||
        (!s->order->named_count && json_object_get(s->queued, key_of(kind, m).text)))
        return is_listed;
    judge(s, &c, is_running, &work);
    if (s->order->removes && work.state == WORK_NEEDLESS && !remove_work(s, &work, why))
        return false;
    s->order->tell(s->order->context, &work);
    return true;
}

static bool has_file(modulus m, const char *start, const char *end) {
    auto_listing files = {0};
    folder_list(modulus_folder(m).text, start, end, &files, &(failure){0});
    return files.count > 0;
}

static const char *reason_to_keep(modulus m) {
    if (has_file(m, "prime-", "")) return "it holds the evidence of a prime";
    for (const job_kind *const *kind = JOB_KINDS; *kind; kind++) {
        if ((*kind)->kept_suffix && has_file(m, "", (*kind)->kept_suffix))
            return (*kind)->kept_reason;
    }
    return "its files are not a job's";
}

static bool clean_folder(survey *s, modulus m, failure *why) {
    stored_work rest = {m, NULL, 0, WORK_IN_USE, "it is a link, and links are not followed"};
    if (!name_is_link(modulus_folder(m).text)) {
        bool has_files = false;
        for (const job_kind *const *kind = JOB_KINDS; *kind; kind++) {
            if (!clean_kind(s, *kind, m, &has_files, why)) return false;
        }
        if (has_files || !has_file(m, "", "")) return true;
        rest = (stored_work){m, NULL, bytes_of(m), WORK_KEPT, reason_to_keep(m)};
    }
    s->order->tell(s->order->context, &rest);
    return true;
}

static int by_size(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

bool job_folders_clean(const cleaning *order, const work_settings *settings, failure *why) {
    survey s = {.order = order, .queued = json_object()};
    auto_listing names = {0};
    auto_free uint32_t *named = allocate(order->named_count, sizeof *named);
    for (size_t i = 0; i < order->named_count; i++) named[i] = order->named[i];
    qsort(named, order->named_count, sizeof *named, by_size);
    bool is_done = (order->named_count || read_folder(&s, settings, why)) &&
                   folder_list(".", MODULUS_FOLDER_START, "", &names, why);
    for (size_t i = 0; is_done && i < names.count; i++) {
        const modulus m = modulus_of_folder(names.names[i]);
        const uint32_t p = m.exponent;
        const bool is_named = m.is_plus_one == order->names_plus_one &&
                              bsearch(&p, named, order->named_count, sizeof p, by_size);
        if (p && (!order->named_count || is_named)) is_done = clean_folder(&s, m, why);
    }
    factored_free(&s.factored);
    json_decref(s.queued);
    return is_done;
}
