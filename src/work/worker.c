#include "work/worker.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/log.h"
#include "base/process.h"
#include "base/stop.h"
#include "engine/setup/setup.h"
#include "work/delivery.h"
#include "work/finish.h"
#include "work/job.h"
#include "work/pause.h"
#include "work/primenet.h"
#include "work/status_file.h"
#include "work/undecided.h"

#include <string.h>

bool working_folder_follow(const work_settings *settings, failure *why) {
    const char *folder = settings->folder.text;
    if (folder_is_current(folder)) return true;
    if (!folder_enter(folder, why)) {
        /* One that was only renamed still has a name, and will do. */
        return path_absolute(".", &(path){""}, why) ||
               fail(why, "the working folder %s has been deleted; create it again", folder);
    }
    if (!process_become_folder_owner(why)) return false;
    status_file_move();
    log_note("the working folder %s was replaced; going on in the new one", folder);
    return true;
}

static const double IDLE_POLL_SECONDS = 1, WRITER_POLL_SECONDS = 0.1, RETRY_PAUSE_SECONDS = 0.05;
static const double PAUSE_POLL_SECONDS = 0.25;

/* If so many jobs fail in a row, the cause is not in the jobs, and the worker gives up. */
enum { MOST_FAILED_JOBS = 3 };

/* A killed process keeps its claim until the driver has cleaned up after it. */
static const double CLAIM_PATIENCE_SECONDS = 2, CLAIM_POLL_SECONDS = 0.05;

static bool wait_a_little(double since) {
    return clock_seconds() - since < CLAIM_PATIENCE_SECONDS && stop_sleep(CLAIM_POLL_SECONDS);
}

/* A supervisor ends its paused workers; one that has none waits here, with its device closed. */
static bool wait_while_paused(const work_settings *settings) {
    const int number = (int)settings->worker;
    if (!worker_is_paused(number)) return false;
    engine_leave_device();
    if (!settings->is_supervised) log_note("%s", pause_text(number).text);
    while (worker_is_paused(number) && stop_sleep(PAUSE_POLL_SECONDS)) {
        undecided_tend(settings);
        status_file_say_pausing_program(pause_program().text);
    }
    status_file_say_pausing_program("");
    return true;
}

run_outcome worker_run_one(const assignment *job, const work_settings *settings, failure *why) {
    claim c;
    const double start = clock_seconds();
    if (assignment_is_claimed(job))
        log_detail("waiting a moment for another process to give up %s",
                   modulus_name(job->modulus).text);
    while (assignment_is_claimed(job) && wait_a_little(start)) continue;
    if (assignment_claim(job, &c, why) != LOCK_TAKEN) return RUN_FAILED;
    run_outcome outcome = RUN_MADE_WAY;
    while (outcome == RUN_MADE_WAY)
        outcome = wait_while_paused(settings) && stop_requested()
                      ? RUN_STOPPED
                      : job_run(&c, job, NULL, settings, why);
    claim_release(&c);
    return outcome == RUN_FAILED && why->blame == BLAME_STOP ? RUN_STOPPED : outcome;
}

typedef struct {
    const work_settings *settings;
    queue queue;
    assignment job;
    bool is_busy, is_idle;
    unsigned failed_in_a_row;
    failure last_said, last_idleness;
} worker;

static worker *running;

bool worker_blame_job(const failure *why) {
    if (!running || !running->is_busy) return false;
    failed_jobs_record(&running->queue.failed, &running->job, why);
    return running->queue.failed.is_saved;
}

static void notify_set_aside(const void *settings, const failure *why) {
    notify_failure(settings, why);
}

static bool may_take(const void *settings, const assignment *job) {
    return finish_allows(settings, job);
}

static path results_file_of(const void *settings, const assignment *job) {
    return job_results_file(settings, job->kind, job->modulus);
}

static void watch_others_results(factored_set *factored) {
    json_auto_t *statuses = status_files_read(&(failure){0});
    EACH_JSON(status, statuses) {
        if (*json_text_in(status, "results"))
            factored_watch(factored, json_text_in(status, "results"));
    }
}

/* What holds up a daemon is said once, however long it lasts. */
static void say_once(worker *w, const failure *why) {
    if (strcmp(why->text, w->last_said.text) == 0) return;
    w->last_said = *why;
    log_note("%s", why->text);
    notify_failure(w->settings, why);
}

/* Returns whether this process can go on. A driver that has failed may need a new one. */
static bool survive_failure(worker *w, const failure *why) {
    const bool is_set_aside = failed_jobs_record(&w->queue.failed, &w->job, why);
    if (is_refusal(why->blame)) return true;
    if (w->settings->is_supervised || stop_requested()) return false;
    if (is_set_aside) return ++w->failed_in_a_row < MOST_FAILED_JOBS;
    log_note("%s; trying again", why->text);
    stop_sleep(RETRY_PAUSE_SECONDS);
    return true;
}

/* `c` is NULL for a job that could not be claimed, for the reason in `why`. */
static run_outcome try_job(worker *w, claim *c, failure *why) {
    const assignment *job = &w->job;
    log_detail("starting the %s test of %s", job->kind->name, modulus_name(job->modulus).text);
    failed_jobs_begin_try(&w->queue.failed, job);
    w->is_idle = false;
    w->last_said.text[0] = '\0';
    w->is_busy = true;
    const run_outcome outcome = c ? job_run(c, job, &w->queue, w->settings, why) : RUN_FAILED;
    w->is_busy = false;
    const bool is_robbed = c && !claim_check(c, &(failure){0});
    if (c && outcome != RUN_UNDECIDED) claim_release(c);

    if (outcome == RUN_FAILED && why->blame != BLAME_STOP && !is_robbed)
        return survive_failure(w, why) ? RUN_FINISHED : RUN_FAILED;
    failed_jobs_forget(&w->queue.failed, job);
    w->failed_in_a_row = 0;
    w->last_idleness.text[0] = '\0';
    return outcome;
}

static void announce_idleness(worker *w) {
    const queue *q = &w->queue;
    if (!w->is_idle) log_note("waiting for work in %s", q->file.text);
    w->is_idle = true;
    if (q->stuck.count == 0 || (!q->names_bad_lines && json_object_size(q->failed.jobs) == 0))
        return;
    /* The cause has been logged already. */
    failure stuck;
    fail(&stuck, "worker %u is idle beside %zu line%s that it cannot run, such as %s",
         w->settings->worker, q->stuck.count, q->stuck.count == 1 ? "" : "s", q->stuck.first.text);
    if (strcmp(stuck.text, w->last_idleness.text) != 0) notify_failure(w->settings, &stuck);
    w->last_idleness = stuck;
}

static void await_change(const worker *w, uint64_t version, queue_outcome found) {
    while (stop_sleep(IDLE_POLL_SECONDS) && found == QUEUE_EMPTY && !deliveries_are_deferred() &&
           queue_file_version(w->queue.file.text) == version &&
           folder_is_current(w->settings->folder.text) && waits_for_work(w->settings))
        continue;
}

/* Without --daemon, a worker waits only a moment for a dying process's claim, and for a writer only
 * while that is at work. */
static bool is_worth_waiting(const worker *w, queue_outcome found, double start) {
    if (found == QUEUE_BEING_WRITTEN && queue_is_active(&w->queue))
        return stop_sleep(WRITER_POLL_SECONDS);
    if (found == QUEUE_BEING_WRITTEN && !waits_for_work(w->settings))
        log_note(
            "%s or its .add file is still being written; the next start will take what it gains",
            w->queue.file.text);
    return found == QUEUE_BLOCKED && wait_a_little(start);
}

static bool serve(worker *w, failure *why) {
    const work_settings *settings = w->settings;
    const double start = clock_seconds();
    while (!stop_requested()) {
        if (wait_while_paused(settings)) continue;
        claim c;
        const bool has_folder = working_folder_follow(settings, why);
        undecided_tend(settings);
        if (has_folder) deliveries_retry(settings);
        const uint64_t version = queue_file_version(w->queue.file.text);
        const queue_outcome found =
            has_folder ? queue_take(&w->queue, &w->job, &c, why) : QUEUE_FAILED;
        if (found == QUEUE_JOB || found == QUEUE_UNCLAIMED_JOB) {
            const run_outcome outcome = try_job(w, found == QUEUE_JOB ? &c : NULL, why);
            if (outcome == RUN_STOPPED || outcome == RUN_FAILED) return outcome == RUN_STOPPED;
            continue;
        }
        engine_leave_device();
        if (undecided_await(settings)) continue;
        /* A daemon outlives its folder, and a queue that someone has saved wrongly. */
        if (found == QUEUE_FAILED &&
            (!waits_for_work(settings) || (has_folder && why->blame != BLAME_INPUT)))
            return false;
        if (found == QUEUE_FAILED) say_once(w, why);
        if (is_worth_waiting(w, found, start)) continue;
        if (!waits_for_work(settings)) break;
        if (found != QUEUE_FAILED) announce_idleness(w);
        await_change(w, version, found == QUEUE_FAILED && has_folder ? QUEUE_EMPTY : found);
    }
    return true;
}

/* Deliveries and failures that earlier processes have left count too. */
static bool has_left_nothing_undone(const worker *w, failure *why) {
    if (deliveries_are_deferred() && !deliveries_resume_all(w->settings, why)) return false;
    const size_t count = failed_jobs_count(&w->queue.failed);
    return stop_requested() || finish_is_asked(w->settings) || count == 0 ||
           fail(why, "%zu job%s failed, and %s still in %s", count, count == 1 ? "" : "s",
                count == 1 ? "is" : "are", w->queue.file.text);
}

bool worker_serve_queue(const work_settings *settings, failure *why) {
    worker w = {.settings = settings,
                .queue = {.file = worker_queue_file(settings),
                          .results_file = worker_results_file(settings),
                          .results_apart = settings->autoprimenet ? PLUS_ONE_RESULTS : NULL,
                          .names_bad_lines = settings->worker == 0 || settings->autoprimenet,
                          .on_set_aside = notify_set_aside,
                          .may_take = may_take,
                          .results_file_of = results_file_of,
                          .watch_results = watch_others_results,
                          .context = settings}};
    failed_jobs_open(&w.queue.failed,
                     settings->is_supervised ? process_parent_id() : host_process_id(),
                     settings->worker);
    queue_open(&w.queue);
    running = &w;
    shared_lock_recover(w.queue.results_file.text);
    deliveries_resume_all(settings, why);
    const bool served = serve(&w, why) && has_left_nothing_undone(&w, why);
    undecided_abandon();
    running = NULL;
    queue_close(&w.queue);
    return served || why->blame == BLAME_STOP;
}
