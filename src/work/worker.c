#include "work/worker.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/stop.h"
#include "work/delivery.h"
#include "work/job.h"
#include "work/primenet.h"

#include <inttypes.h>

static const double IDLE_POLL_SECONDS = 1;

/* A killed process keeps its claim until the driver has cleaned up after it. */
static const double CLAIM_PATIENCE_SECONDS = 2, CLAIM_POLL_SECONDS = 0.05;

static bool wait_a_little(double since) {
    return clock_seconds() - since < CLAIM_PATIENCE_SECONDS && stop_sleep(CLAIM_POLL_SECONDS);
}

bool worker_run_one(const assignment *job, const work_settings *settings, failure *why) {
    claim c;
    const double start = clock_seconds();
    while (claim_is_taken(job->kind, job->exponent) && wait_a_little(start)) continue;
    if (claim_try(&c, job->kind, job->exponent, why) != LOCK_TAKEN) return false;
    const run_outcome outcome = job_run(&c, job, NULL, settings, why);
    claim_release(&c);
    return outcome != RUN_FAILED || why->blame == BLAME_STOP;
}

/* Blocked jobs may come free with no change to the file. */
static void await_change(const queue *q, uint64_t version, queue_outcome found) {
    while (stop_sleep(IDLE_POLL_SECONDS) && found != QUEUE_BLOCKED &&
           queue_file_version(q->file.text) == version)
        continue;
}

/* Returns RUN_FINISHED also for a job that was refused, since the queue can go on. */
static run_outcome run_taken(queue *q, claim *c, const assignment *job,
                             const work_settings *settings, failure *why) {
    log_detail("starting the %s test of M%" PRIu32, test_name(job->kind), job->exponent);
    const run_outcome outcome = job_run(c, job, q, settings, why);
    claim_release(c);
    if (outcome == RUN_MADE_WAY) log_note("M%" PRIu32 " makes way for a Cert job", job->exponent);
    if (outcome != RUN_FAILED || why->blame == BLAME_SYSTEM || why->blame == BLAME_STOP)
        return outcome;
    queue_refuse_taken(q, why);
    return RUN_FINISHED;
}

static bool serve(queue *q, const work_settings *settings, failure *why) {
    const double start = clock_seconds();
    for (bool idle = false; !stop_requested();) {
        assignment job;
        claim c;
        const uint64_t version = queue_file_version(q->file.text);
        const queue_outcome found = queue_take(q, &job, &c, why);
        if (found == QUEUE_JOB) {
            idle = false;
            const run_outcome outcome = run_taken(q, &c, &job, settings, why);
            if (outcome == RUN_STOPPED || outcome == RUN_FAILED) return outcome == RUN_STOPPED;
            continue;
        }
        /* A daemon outlives a queue that someone has saved wrongly. */
        if (found == QUEUE_FAILED && (!settings->waits_for_work || why->blame != BLAME_INPUT))
            return false;
        if (found == QUEUE_FAILED) log_note("%s", why->text);
        if (found == QUEUE_BLOCKED && wait_a_little(start)) continue;
        if (!settings->waits_for_work) break;
        if (!idle) log_note("waiting for work in %s", q->file.text);
        idle = true;
        await_change(q, version, found);
    }
    return true;
}

bool worker_serve_queue(const work_settings *settings, failure *why) {
    queue q = {.file = worker_queue_file(settings),
               .names_bad_lines = settings->worker == 0 || settings->autoprimenet};
    const bool served = deliveries_resume_all(settings, why) && serve(&q, settings, why);
    queue_close(&q);
    return served || why->blame == BLAME_STOP;
}
