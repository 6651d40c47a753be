#include "work/delivery.h"

#include "base/clock.h"
#include "base/log.h"
#include "job/results_file.h"
#include "jobs/kinds.h"
#include "work/job_files.h"
#include "work/new_prime.h"
#include "work/primenet.h"
#include "work/queue/queue_file.h"

#include <math.h>
#include <string.h>

/* An editor's save is over by then. */
static const double WRITER_PATIENCE_SECONDS = 0.2, WRITER_POLL_SECONDS = 0.01;
static const double FAILURE_RETRY_SECONDS = 60;

enum { JOURNAL_VERSION = 1 };

static double next_retry = INFINITY;

/* The record of a result that is being reported. */
typedef struct {
    json_t *object; /* as it is stored, with the job's identity and its kind's notes */
    const char *result, *announcement, *results_file, *queue_file; /* these point into it */
    json_int_t results_size;                                       /* before this result */
    int copies;         /* of the job's line in the queue, before one is removed */
    int only_line_left; /* all else is done */
    int keeps_line;     /* since the result is that of a prior job, which found no factor */
} journal;

static bool journal_unpack(json_t *object, journal *j, json_error_t *error) {
    *j = (journal){.object = object};
    return json_unpack_ex(object, error, 0, "{si ss ss ss sI ss ss ss si s?b s?b}", "version",
                          &(int){0}, "result", &j->result, "announcement", &j->announcement,
                          "results_file", &j->results_file, "results_size", &j->results_size,
                          "queue_file", &j->queue_file, "id", &(const char *){0}, "factors",
                          &(const char *){0}, "copies", &j->copies, "only_line_left",
                          &j->only_line_left, "keeps_line", &j->keeps_line) == 0;
}

/* Returns the journal's object, for the caller to release; or NULL. */
static json_t *journal_read(const char *file, journal *j, failure *why) {
    json_error_t error;
    json_auto_t *object = json_file_load(file, why);
    if (!object || !journal_unpack(object, j, &error)) {
        if (object) fail(why, "cannot read %s: %s", file, error.text);
        fail_job(why, "%s; if its result is missing, remove it and run the test again", why->text);
        return NULL;
    }
    if (json_number_in(object, "version") <= JOURNAL_VERSION) return json_incref(object);
    fail_job(why, "%s was written by a newer cllucas; use that one", file);
    return NULL;
}

/* The kind of job whose result it is: the claim's own, or its prior one. */
static const job_kind *author_of(const claim *c, const journal *j) {
    json_auto_t *result = json_loads(j->result, 0, NULL);
    return c->kind->prior && result_is_of(result, c->kind->prior) ? c->kind->prior : c->kind;
}

static void strike_off(void *sought, const char *text) {
    const char **result = sought;
    if (*result && strstr(text, *result)) *result = NULL;
}

static bool is_reported(const journal *j, bool *reported, failure *why) {
    uint64_t size = 0;
    if (!results_size(j->results_file, &size, why)) return false;
    uint64_t from = (uint64_t)j->results_size <= size ? (uint64_t)j->results_size : 0;
    const char *sought = j->result;
    const bool is_read =
        size == from || results_scan(j->results_file, &from, strike_off, &sought, why);
    *reported = !sought;
    return is_read;
}

/* The claim is tested under the lock, which a new owner would need in order to report. */
static bool append_result(const claim *c, const journal *j, failure *why) {
    auto_lock lock = {0};
    bool reported = false;
    return shared_lock_wait(&lock, j->results_file, why) && claim_check(c, why) &&
           is_reported(j, &reported, why) &&
           (reported || results_append(j->results_file, j->result, why));
}

/* A prior job has a journal of its own, unless its factor ends the main job. */
static path journal_file(const claim *c, bool keeps_line) {
    const claim author = keeps_line ? claim_of_prior(c) : *c;
    return claim_journal(&author);
}

static bool write_journal(const claim *c, const journal *j, failure *why) {
    return json_file_replace(journal_file(c, j->keeps_line).text, c->staging.text, j->object, why);
}

/* Removes the job's line, or marks its prior job as done. The caller has the queue's lock. */
static shared_outcome change_line(const claim *c, const journal *j, bool may_wait, failure *why) {
    const assignment job = assignment_in(j->object, c);
    const double limit = clock_seconds() + (may_wait ? WRITER_PATIENCE_SECONDS : 0);
    for (;; clock_sleep(WRITER_POLL_SECONDS)) {
        const shared_outcome outcome =
            j->keeps_line ? queue_file_mark_prior_done(j->queue_file, &job, why)
                          : queue_file_remove(j->queue_file, &job, (size_t)j->copies, why);
        /* A queue that was saved wrongly is mended sooner or later too. */
        if (outcome == SHARED_FAILED && why->blame == BLAME_INPUT) return SHARED_CHANGED;
        if (outcome != SHARED_CHANGED || clock_seconds() >= limit) return outcome;
    }
}

static shared_outcome lock_and_change_line(const claim *c, const journal *j, bool may_wait,
                                           failure *why) {
    if (j->copies == 0) return SHARED_DONE;
    auto_lock lock = {0};
    const lock_outcome locked = !may_wait ? shared_lock_try(&lock, j->queue_file, why)
                                : shared_lock_wait(&lock, j->queue_file, why) ? LOCK_TAKEN
                                                                              : LOCK_FAILED;
    if (locked != LOCK_TAKEN) return locked == LOCK_BUSY ? SHARED_CHANGED : SHARED_FAILED;
    return change_line(c, j, may_wait, why);
}

static bool publish(const claim *c, const journal *j, failure *why) {
    if (!append_result(c, j, why) || (c->kind->publish && !c->kind->publish(c, j->object, why)))
        return false;
    log_live_line("");
    log_output("%s", j->announcement);
    return claim_check(c, why);
}

/* On a result of factoring, AutoPrimeNet looks in the queue for whether the assignment has ended.
 * So the queue stays locked from before the one changes until the other has. */
static shared_outcome publish_and_change_line(const claim *c, const journal *j, failure *why) {
    if (!author_of(c, j)->seeks_factors || j->copies == 0)
        return publish(c, j, why) ? lock_and_change_line(c, j, true, why) : SHARED_FAILED;
    auto_lock lock = {0};
    return shared_lock_wait(&lock, j->queue_file, why) && publish(c, j, why)
               ? change_line(c, j, true, why)
               : SHARED_FAILED;
}

static bool remove_job_files(const claim *c, const journal *j, const work_settings *settings,
                             failure *why) {
    const assignment job = assignment_in(j->object, c);
    const job_ending ended = {
        {&job, j->queue_file[0]}, j->object, author_of(c, j) != c->kind, j->keeps_line};
    return job_files_remove_after(c, &ended, settings, why);
}

static void tell_of_shortfall(const journal *j, const work_settings *settings) {
    failure said;
    fail(&said, "%s", json_text_in(j->object, "shortfall"));
    if (!said.text[0]) return;
    log_note("%s", said.text);
    notify_failure(settings, &said);
}

static bool carry_out(const claim *c, journal j, const work_settings *settings, bool may_wait,
                      failure *why) {
    const bool is_first = !j.only_line_left;
    const shared_outcome change = is_first              ? publish_and_change_line(c, &j, why)
                                  : claim_check(c, why) ? lock_and_change_line(c, &j, may_wait, why)
                                                        : SHARED_FAILED;
    if (change == SHARED_FAILED) return false;
    if (is_first) {
        if (!remove_job_files(c, &j, settings, why)) return false;
        notify_result(settings, j.announcement, j.result);
        announce_if_new_prime(settings, j.result);
        tell_of_shortfall(&j, settings);
    }
    if (change == SHARED_DONE) return file_remove(journal_file(c, j.keeps_line).text, why);

    next_retry = 0;
    json_put(j.object, "only_line_left", json_true());
    if (is_first)
        log_line(disk_ask_for_writer(j.queue_file) == WRITER ? AS_NOTE : AS_DETAIL,
                 "%s is being written; the line of %s will be %s later", j.queue_file,
                 modulus_name(c->modulus).text, j.keeps_line ? "changed" : "removed");
    return !is_first || write_journal(c, &j, why);
}

/* A line that cannot be seen just now is taken to be there still. */
static size_t find_line(const char *queue_file, assignment *job) {
    auto_queue_text queue = {0};
    failure unread;
    const bool is_whole =
        queue_text_read(queue_file, &queue, &unread) && !queue.is_being_written && queue.version;
    const size_t copies = queue_find(&queue, job);
    return is_whole ? copies : LARGER(copies, 1);
}

/* The result as PrimeNet takes it: one line of JSON. */
static char *result_line(const job_result *result, const char *id, const work_settings *settings) {
    json_auto_t *line = json_copy(result->answer);
    json_put(line, "program",
             json_pack("{ss ss si}", "name", "cllucas", "version", CLLUCAS_VERSION, "port",
                       PRIMENET_PORT));
    json_put(line, "os",
             json_pack("{ss ss}", "os", SYSTEM_NAME, "architecture", CLLUCAS_PROCESSOR));
    json_put_text(line, "timestamp", clock_utc_text().text);
    json_put_text(line, "user", settings->user);
    json_put_text(line, "computer", settings->computer);
    json_put_text(line, "aid", id);
    return must_have(json_dumps(line, JSON_COMPACT | JSON_ENSURE_ASCII));
}

static void put_job(json_t *object, const assignment *job) {
    assignment_put(object, job);
    if (job->kind->note_files) job->kind->note_files(job, object);
    if (!job->kind->prior) return;
    const assignment prior = assignment_of_prior(job);
    if (prior.kind->note_files) prior.kind->note_files(&prior, object);
}

bool delivery_make(const claim *c, const assignment *job, const job_result *result,
                   const char *queue_file, const work_settings *settings, failure *why) {
    const path results_file = job_results_file(settings, job->kind, job->modulus);
    uint64_t size_before = 0;
    if (!results_size(results_file.text, &size_before, why)) return false;
    assignment listed = *job;
    const size_t copies = queue_file ? find_line(queue_file, &listed) : 0;
    auto_free char *line = result_line(result, listed.id[0] ? listed.id : job->id, settings);
    const label length =
        job->kind->has_no_engine ? (label){""} : label_of(", n = %u", result->length);
    const label number = assignment_is_wagstaff(job) ? label_of("W( %u )", job->modulus.exponent)
                                                     : modulus_in_brackets(job->modulus);
    const label announcement = label_of("%s%s%s, cllucas v" CLLUCAS_VERSION "%s", number.text,
                                        result->summary.text, length.text, result->remark.text);
    const bool keeps_line =
        !result_is_of(result->answer, job->kind) && !result_has_factor(result->answer);

    json_error_t error;
    json_auto_t *object = json_pack_ex(
        &error, 0, "{si ss ss ss sI ss sI sb ss}", "version", JOURNAL_VERSION, "result", line,
        "announcement", announcement.text, "results_file", results_file.text, "results_size",
        (json_int_t)size_before, "queue_file", queue_file ? queue_file : "", "copies",
        (json_int_t)copies, "keeps_line", keeps_line, "shortfall", result->shortfall.text);
    if (!object) return fail(why, "cannot record the result: %s", error.text);
    put_job(object, job);
    json_put(object, "id", json_string(listed.id));
    json_object_update(object, result->notes);
    journal j;
    journal_unpack(object, &j, &error);
    if (write_journal(c, &j, why) && carry_out(c, j, settings, true, why)) return true;
    next_retry = 0;
    return why->blame != BLAME_STOP &&
           fail(why, "%s; the result is kept, and the next start will report it", why->text);
}

bool delivery_mark_prior_done(const claim *c, const assignment *job, const char *queue_file,
                              failure *why) {
    json_auto_t *identity = json_object();
    assignment_put(identity, job);
    const journal j = {identity, .queue_file = queue_file, .copies = 1, .keeps_line = true};
    return lock_and_change_line(c, &j, true, why) != SHARED_FAILED;
}

static bool resume(const claim *c, bool keeps_line, const work_settings *settings, bool may_wait,
                   bool *announced, failure *why) {
    const path results_file = job_results_file(settings, c->kind, c->modulus);
    journal j;
    json_auto_t *object = journal_read(journal_file(c, keeps_line).text, &j, why);
    if (!object) return false;
    *announced = !j.only_line_left;
    if (*announced)
        log_note("finishing the report of %s, which was cut off", modulus_name(c->modulus).text);
    if (!results_check_writable(j.results_file, why)) { /* the setting may have been corrected */
        j.results_file = results_file.text;
        j.results_size = 0;
    }
    j.keeps_line = keeps_line;
    return carry_out(c, j, settings, may_wait, why);
}

bool delivery_resume(const claim *c, const work_settings *settings, bool *announced, failure *why) {
    const bool delivered = resume(c, false, settings, true, announced, why);
    if (!delivered) next_retry = 0;
    return delivered;
}

bool delivery_has_prior_result(const claim *c) {
    return c->kind->prior && file_exists(journal_file(c, true).text);
}

bool delivery_resume_prior(const claim *c, const work_settings *settings, failure *why) {
    return !delivery_has_prior_result(c) || resume(c, true, settings, false, &(bool){false}, why);
}

static bool resume_if_abandoned(const job_kind *kind, modulus m, const work_settings *settings,
                                failure *why) {
    claim c = claim_of(kind, m);
    if ((!claim_has_result(&c) && !delivery_has_prior_result(&c) &&
         !file_exists(claim_file(&c, ".lock").text)) ||
        claim_is_taken(&c))
        return true;
    const lock_outcome outcome = claim_try(&c, why);
    if (outcome != LOCK_TAKEN) return outcome == LOCK_BUSY || !claim_has_result(&c);
    const bool resumed =
        delivery_resume_prior(&c, settings, why) &&
        (!claim_has_result(&c) || resume(&c, false, settings, false, &(bool){false}, why));
    claim_release(&c);
    return resumed || why->blame == BLAME_JOB; /* which is said when its line comes up */
}

bool deliveries_resume_all(const work_settings *settings, failure *why) {
    auto_listing folders = {0};
    next_retry = INFINITY;
    bool resumed = folder_list(".", MODULUS_FOLDER_START, "", &folders, why);
    for (size_t i = 0; i < folders.count; i++) {
        const modulus m = modulus_of_folder(folders.names[i]);
        for (const job_kind *const *kind = JOB_KINDS; m.exponent && *kind; kind++) {
            failure cause;
            if (resume_if_abandoned(*kind, m, settings, &cause)) continue;
            *why = cause;
            resumed = fail_again(why, "the report of %s is kept for later: %s",
                                 modulus_name(m).text, cause.text);
            log_note("%s", why->text);
        }
    }
    if (!resumed) next_retry = clock_seconds() + FAILURE_RETRY_SECONDS;
    return resumed;
}

bool deliveries_are_deferred(void) { return next_retry != INFINITY; }

void deliveries_retry(const work_settings *settings) {
    failure logged;
    if (clock_seconds() >= next_retry && !shared_file_has_writer(worker_queue_file(settings).text))
        deliveries_resume_all(settings, &logged);
}
