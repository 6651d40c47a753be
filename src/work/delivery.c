#include "work/delivery.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "mersenne/pminus1/files.h"
#include "mersenne/proof_spans.h"
#include "work/job_files.h"
#include "work/journal.h"
#include "work/notify.h"
#include "work/primenet.h"
#include "work/queue/queue_file.h"
#include "work/queue/reported.h"
#include "work/result.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An editor's save is over by then. */
static const double WRITER_PATIENCE_SECONDS = 0.2, WRITER_POLL_SECONDS = 0.01;
static const double FAILURE_RETRY_SECONDS = 60;

static double next_retry = INFINITY;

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
    file_lock lock;
    if (!shared_lock_wait(&lock, j->results_file, why)) return false;
    bool reported = false;
    const bool appended = claim_check(c, why) && is_reported(j, &reported, why) &&
                          (reported || results_append(j->results_file, j->result, why));
    lock_release(&lock);
    return appended;
}

/* The P-1 that a test owes has a journal of its own, unless its factor ends the test. */
static path journal_file(const claim *c, bool keeps_line) {
    return claim_journal(
        keeps_line ? &(claim){.kind = pminus1_owed_by(c->kind), .folder = c->folder} : c);
}

static bool write_journal(const claim *c, const journal *j, failure *why) {
    return journal_write(journal_file(c, j->keeps_line).text, c->staging.text, j, why);
}

static bool have_same_contents(const char *a, const char *b) {
    bytes first = {0}, second = {0};
    failure ignored; /* then both are kept */
    const bool same = file_read(a, SIZE_MAX / 2, &first, &ignored) &&
                      file_read(b, first.size, &second, &ignored) && first.size == second.size &&
                      memcmp(first.data, second.data, first.size) == 0;
    free(first.data);
    free(second.data);
    return same;
}

/* Another proof may have the name already, such as that of a cofactor. */
static bool move_proof(const claim *c, const journal *j, failure *why) {
    const path built = claim_proof_file(c);
    if (!j->proof_power || file_is_missing(built.text)) return true;
    const label stem = label_of(PROOF_FOLDER "/%" PRIu32 "-%d", c->exponent, j->proof_power);
    path published = path_of("%s.proof", stem.text);
    for (unsigned n = 2;
         file_exists(published.text) && !have_same_contents(built.text, published.text); n++)
        published = path_of("%s-%u.proof", stem.text, n);
    return folder_create(PROOF_FOLDER, why) && file_move(built.text, published.text, why);
}

static assignment job_of(const claim *c, const journal *j) {
    assignment job = {.kind = c->kind,
                      .exponent = c->exponent,
                      .squarings = (uint32_t)j->squarings,
                      .residue_type = (residue_type)j->residue_type,
                      .factoring = {.b1 = (uint64_t)j->b1,
                                    .b2 = (uint64_t)j->b2,
                                    .b2_start = (uint64_t)j->b2_start}};
    snprintf(job.id, sizeof job.id, "%s", j->id);
    snprintf(job.factors, sizeof job.factors, "%s", j->factors);
    return job;
}

/* Removes the job's line, or marks its P-1 as done. The caller has the queue's lock. */
static shared_outcome change_line(const claim *c, const journal *j, bool may_wait, failure *why) {
    const assignment job = job_of(c, j);

    const double limit = clock_seconds() + (may_wait ? WRITER_PATIENCE_SECONDS : 0);
    for (;; clock_sleep(WRITER_POLL_SECONDS)) {
        const shared_outcome outcome =
            j->keeps_line ? queue_file_mark_factored(j->queue_file, &job, why)
                          : queue_file_remove(j->queue_file, &job, (size_t)j->copies, why);
        /* A queue that was saved wrongly is mended sooner or later too. */
        if (outcome == SHARED_FAILED && why->blame == BLAME_INPUT) return SHARED_CHANGED;
        if (outcome != SHARED_CHANGED || clock_seconds() >= limit) return outcome;
    }
}

static shared_outcome lock_and_change_line(const claim *c, const journal *j, bool may_wait,
                                           failure *why) {
    if (j->copies == 0) return SHARED_DONE;
    file_lock lock;
    const lock_outcome locked = !may_wait ? shared_lock_try(&lock, j->queue_file, why)
                                : shared_lock_wait(&lock, j->queue_file, why) ? LOCK_TAKEN
                                                                              : LOCK_FAILED;
    if (locked != LOCK_TAKEN) return locked == LOCK_BUSY ? SHARED_CHANGED : SHARED_FAILED;
    const shared_outcome outcome = change_line(c, j, may_wait, why);
    lock_release(&lock);
    return outcome;
}

static bool publish(const claim *c, const journal *j, failure *why) {
    if (!append_result(c, j, why) || !move_proof(c, j, why)) return false;
    log_live_line("");
    log_output("%s", j->announcement);
    return claim_check(c, why);
}

/* On a result of P-1, AutoPrimeNet looks in the queue for whether the assignment has ended. So the
 * queue stays locked from before the one changes until the other has. */
static shared_outcome publish_and_change_line(const claim *c, const journal *j, failure *why) {
    if (!j->finished_b1 || j->copies == 0)
        return publish(c, j, why) ? lock_and_change_line(c, j, true, why) : SHARED_FAILED;
    file_lock lock;
    if (!shared_lock_wait(&lock, j->queue_file, why)) return SHARED_FAILED;
    const shared_outcome outcome =
        publish(c, j, why) ? change_line(c, j, true, why) : SHARED_FAILED;
    lock_release(&lock);
    return outcome;
}

static bool remove_job_files(const claim *c, const journal *j, const work_settings *settings,
                             failure *why) {
    const assignment job = job_of(c, j);
    const job_ending ended = {
        {&job, j->queue_file[0]}, j->pminus1_name, (uint64_t)j->finished_b1, j->keeps_line};
    return job_files_remove_after(c, &ended, settings, why);
}

static void tell_of_shortfall(const journal *j, const work_settings *settings) {
    failure said;
    if (!j->shortfall[0]) return;
    fail(&said, "%s", j->shortfall);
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
        tell_of_shortfall(&j, settings);
    }
    if (change == SHARED_DONE) return file_remove(journal_file(c, j.keeps_line).text, why);

    next_retry = 0;
    j.only_line_left = true;
    if (is_first)
        (disk_ask_for_writer(j.queue_file) == WRITER ? log_note : log_detail)(
            "%s is being written; the line of M%" PRIu32 " will be %s later", j.queue_file,
            c->exponent, j.keeps_line ? "changed" : "removed");
    return !is_first || write_journal(c, &j, why);
}

/* A line that cannot be seen just now is taken to be there still. */
static size_t find_line(const char *queue_file, assignment *job) {
    queue_text queue;
    failure unread;
    const bool is_whole =
        queue_text_read(queue_file, &queue, &unread) && !queue.is_being_written && queue.version;
    const size_t copies = queue_find(&queue, job);
    queue_text_free(&queue);
    return is_whole ? copies : LARGER(copies, 1);
}

static journal journal_of_line(const assignment *job, const char *queue_file, size_t copies) {
    return (journal){.version = JOURNAL_VERSION,
                     .queue_file = queue_file ? queue_file : "",
                     .id = job->id,
                     .factors = job->factors,
                     .squarings = (int)job->squarings,
                     .copies = (int)copies,
                     .residue_type = (int)job->residue_type,
                     .b1 = (json_int_t)job->factoring.b1,
                     .b2 = (json_int_t)job->factoring.b2,
                     .b2_start = (json_int_t)job->factoring.b2_start};
}

/* A stage 2 that began late completes its B2 if an earlier result reaches its start. */
static bool close_gap(const char *results_file, uint32_t exponent, verdict *v, failure *why) {
    bool is_covered = false;
    if (v->has_gap &&
        !reported_bounds(results_file, exponent, v->b1, v->b2_start - 1, &is_covered, why))
        return false;
    v->has_gap = v->has_gap && !is_covered;
    return true;
}

static bool lacks_proof(const test_result *result, uint32_t exponent,
                        const work_settings *settings) {
    return result->kind->has_proof && settings->run.proof_power != 0 &&
           result->history.proof_power == 0 && exponent % 2 != 0 &&
           proof_greatest_power(exponent) > 0;
}

bool delivery_make(const claim *c, const assignment *job, const test_result *found,
                   const char *queue_file, const work_settings *settings, failure *why) {
    const path results_file = worker_results_file(settings);
    uint64_t size_before = 0;
    test_result result = *found;
    if (!results_size(results_file.text, &size_before, why) ||
        !close_gap(results_file.text, c->exponent, &result.verdict, why))
        return false;
    assignment listed = *job;
    const size_t copies = queue_file ? find_line(queue_file, &listed) : 0;

    const job_input input = assignment_input(job);
    const bool is_unproven = lacks_proof(&result, c->exponent, settings);
    char *line = result_json(listed.id[0] ? &listed : job, &result, settings);
    const label announcement = label_of("%s%s", result_announcement(job, &result).text,
                                        is_unproven ? ", without a proof" : ""),
                shortfall =
                    label_of("the test of M%" PRIu32
                             " has ended without a proof, so only a second test can verify it",
                             c->exponent),
                pminus1_name = pminus1_job_name(&input);
    journal j = journal_of_line(&listed, queue_file, copies);
    j.pminus1_name = pminus1_name.text;
    j.shortfall = is_unproven ? shortfall.text : "";
    j.result = line;
    j.announcement = announcement.text;
    j.results_file = results_file.text;
    j.results_size = (json_int_t)size_before;
    j.proof_power = (int)result.history.proof_power;
    j.finished_b1 = (json_int_t)result.verdict.b1;
    j.keeps_line = j.finished_b1 && job->kind != &PMINUS1_JOB && !result.verdict.factors[0];
    const bool delivered = write_journal(c, &j, why) && carry_out(c, j, settings, true, why);
    free(line);
    if (delivered) return true;
    next_retry = 0;
    return why->blame != BLAME_STOP &&
           fail(why, "%s; the result is kept, and the next start will report it", why->text);
}

bool delivery_mark_factored(const claim *c, const assignment *job, const char *queue_file,
                            failure *why) {
    journal j = journal_of_line(job, queue_file, 1);
    j.keeps_line = true;
    return lock_and_change_line(c, &j, true, why) != SHARED_FAILED;
}

static bool resume(const claim *c, bool keeps_line, const work_settings *settings, bool may_wait,
                   bool *announced, failure *why) {
    const path results_file = worker_results_file(settings);
    journal j;
    json_t *texts = journal_read(journal_file(c, keeps_line).text, &j, why);
    if (!texts) return false;
    *announced = !j.only_line_left;
    if (*announced)
        log_note("finishing the report of M%" PRIu32 ", which was cut off", c->exponent);
    if (!results_check_writable(j.results_file, why)) { /* the setting may have been corrected */
        j.results_file = results_file.text;
        j.results_size = 0;
    }
    j.keeps_line = keeps_line;
    const bool delivered = carry_out(c, j, settings, may_wait, why);
    json_decref(texts);
    return delivered;
}

bool delivery_resume(const claim *c, const work_settings *settings, bool *announced, failure *why) {
    const bool delivered = resume(c, false, settings, true, announced, why);
    if (!delivered) next_retry = 0;
    return delivered;
}

bool delivery_has_owed_result(const claim *c) {
    return pminus1_owed_by(c->kind) && file_exists(journal_file(c, true).text);
}

bool delivery_resume_owed(const claim *c, const work_settings *settings, failure *why) {
    return !delivery_has_owed_result(c) || resume(c, true, settings, false, &(bool){false}, why);
}

static bool resume_if_abandoned(const job_kind *kind, uint32_t exponent,
                                const work_settings *settings, failure *why) {
    claim c = {.kind = kind, .folder = test_folder(exponent)};
    if ((!claim_has_result(kind, exponent) && !delivery_has_owed_result(&c) &&
         !file_exists(claim_file(&c, ".lock").text)) ||
        claim_is_taken(kind, exponent))
        return true;
    const lock_outcome outcome = claim_try(&c, kind, exponent, why);
    if (outcome != LOCK_TAKEN) return outcome == LOCK_BUSY || !claim_has_result(kind, exponent);
    const bool resumed = delivery_resume_owed(&c, settings, why) &&
                         (!claim_has_result(kind, exponent) ||
                          resume(&c, false, settings, false, &(bool){false}, why));
    claim_release(&c);
    return resumed || why->blame == BLAME_JOB; /* which is said when its line comes up */
}

bool deliveries_resume_all(const work_settings *settings, failure *why) {
    listing folders;
    next_retry = INFINITY;
    bool resumed = folder_list(".", TEST_FOLDER_START, "", &folders, why);
    for (size_t i = 0; i < folders.count; i++) {
        const uint32_t exponent = test_folder_exponent(folders.names[i]);
        for (const job_kind *const *kind = JOB_KINDS; exponent && *kind; kind++) {
            failure cause;
            if (resume_if_abandoned(*kind, exponent, settings, &cause)) continue;
            *why = cause;
            resumed = fail_again(why, "the report of M%" PRIu32 " is kept for later: %s", exponent,
                                 cause.text);
            log_note("%s", why->text);
        }
    }
    listing_free(&folders);
    if (!resumed) next_retry = clock_seconds() + FAILURE_RETRY_SECONDS;
    return resumed;
}

bool deliveries_are_deferred(void) { return next_retry != INFINITY; }

void deliveries_retry(const work_settings *settings) {
    failure logged;
    if (clock_seconds() >= next_retry && !shared_file_has_writer(worker_queue_file(settings).text))
        deliveries_resume_all(settings, &logged);
}
