#include "daemon/schedule.h"

#include "base/clock.h"
#include "daemon/served.h"
#include "work/queue/failed_jobs.h"
#include "work/queue/merge.h"

#include <math.h>
#include <string.h>

enum { MOST_LISTED = 1000 };
static const double LAST_DATE = 253402200000; /* in the year 9999 */

typedef struct {
    const char *queue, *line_key;
    bool serves_this_queue;
    const json_t *job; /* until its line is found */
    double rate;       /* effort in a second */
    double free_in;
} running_worker;

typedef struct {
    running_worker *workers;
    size_t worker_count;
    json_t *failed, *set_aside, *listed, *unusable;
    json_int_t job_count, unusable_count;
    double drain; /* NAN once a job has no worker with a speed */
} schedule;

/* An iteration takes about as long as its FFT. */
static double iteration_effort(double exponent) { return exponent * log2(exponent + 1); }

static void find_running_workers(schedule *s, const json_t *statuses) {
    EACH_JSON(status, statuses) {
        const json_t *job = json_object_get(status, "job");
        const double squarings = json_number_in(job, "iteration_squarings");
        const double seconds =
            json_number_in(job, "iteration_seconds") / (squarings > 0 ? squarings : 1);
        if (!json_flag_in(status, "alive") || seconds <= 0 ||
            json_is_false(json_object_get(status, "serves_queue")))
            continue;
        s->workers[s->worker_count++] =
            (running_worker){json_text_in(status, "queue"),
                             json_text_in(status, "line_key"),
                             false,
                             job,
                             iteration_effort(number_in(job).exponent) / seconds,
                             json_number_in(job, "eta_seconds")};
    }
}

/* What is running may be a line's prior job, and then the main job's time is still to come. */
static running_worker *take_running(schedule *s, const assignment *job) {
    for (running_worker *w = s->workers; w < s->workers + s->worker_count; w++) {
        if (!w->serves_this_queue || !modulus_equals(number_in(w->job), job->modulus) ||
            strcmp(w->line_key, assignment_key(job, false).text) != 0)
            continue;
        if (job->kind->prior && strcmp(json_text_in(w->job, "test"), job->kind->name) != 0)
            w->free_in +=
                assignment_squarings(job) * iteration_effort(job->modulus.exponent) / w->rate;
        w->job = NULL;
        return w;
    }
    return NULL;
}

static double place_waiting(schedule *s, const assignment *job) {
    running_worker *first = NULL;
    for (running_worker *w = s->workers; w < s->workers + s->worker_count; w++) {
        if (w->serves_this_queue && (!first || w->free_in < first->free_in)) first = w;
    }
    if (!first) return NAN;
    first->free_in +=
        assignment_squarings(job) * iteration_effort(job->modulus.exponent) / first->rate;
    return first->free_in;
}

static json_t *place_of(const char *file, queue_line line) {
    return must_have(
        json_pack("{so sI}", "file", json_printable(file), "line", (json_int_t)line.number));
}

static bool is_set_aside(schedule *s, const assignment *job) {
    if (json_object_size(s->failed) == 0) return false;
    json_t *entry = json_object_get(s->failed, assignment_key(job, false).text);
    if (entry && !json_is_true(entry)) {
        json_array_append(s->set_aside, entry);
        json_put(s->failed, assignment_key(job, false).text, json_true()); /* it is listed once */
    }
    return entry != NULL;
}

static void add_job(schedule *s, const char *file, queue_line line, const assignment *job) {
    const bool waits_for_retry = is_set_aside(s, job);
    const running_worker *worker = take_running(s, job);
    const double seconds = worker ? worker->free_in : waits_for_retry ? NAN : place_waiting(s, job);
    if (!waits_for_retry)
        s->drain = isnan(seconds) || isnan(s->drain) ? NAN : fmax(s->drain, seconds);
    if (s->job_count++ >= MOST_LISTED) return;
    json_t *entry = place_of(file, line);
    json_put_text(entry, "test", job->kind->name);
    number_put(entry, job->modulus);
    json_put_text(entry, "state", worker ? "running" : waits_for_retry ? "set aside" : "waiting");
    json_put(entry, "finish_time",
             isfinite(seconds)
                 ? json_integer((json_int_t)fmin(clock_calendar_seconds() + seconds, LAST_DATE))
                 : json_null());
    json_array_append_new(s->listed, entry);
}

static void add_unusable(schedule *s, const char *file, queue_line line, const failure *why) {
    if (s->unusable_count++ >= MOST_LISTED) return;
    json_t *entry = place_of(file, line);
    json_put(entry, "cause", json_printable(why->text));
    json_array_append_new(s->unusable, entry);
}

/* Urgent jobs come first, as they do for the workers. */
static bool add_file(schedule *s, const char *file, failure *why) {
    auto_queue_text queue = {0};
    if (!queue_text_read(file, &queue, why)) return false;
    queue_text_keep_last_line(&queue);
    assignment job;
    for (int urgent = 1; urgent >= 0; urgent--) {
        for (queue_line line = {0}; queue_next_line(&queue, &line);) {
            if (line_may_be_urgent(line.text) != urgent) continue;
            const line_meaning meaning = assignment_parse(line.text, &job, why);
            if (meaning == LINE_JOB) add_job(s, file, line, &job);
            if (meaning == LINE_UNUSABLE) add_unusable(s, file, line, why);
        }
    }
    return true;
}

/* A file that cannot be merged does not hold up its queue, and counts as one unusable line. */
static bool add_queue(schedule *s, const char *file, failure *why) {
    for (running_worker *w = s->workers; w < s->workers + s->worker_count; w++)
        w->serves_this_queue = are_same_file(w->queue, file);
    auto_listing waiting = {0};
    const bool is_read = add_file(s, file, why) && merge_list_waiting(file, &waiting, why);
    for (size_t i = 0; i < waiting.count; i++) {
        if (!add_file(s, waiting.names[i], why))
            add_unusable(s, waiting.names[i], (queue_line){.number = 1}, why);
    }
    return is_read;
}

json_t *schedule_of_queues(const listing *queues, const json_t *workers, json_t *set_aside,
                           failure *why) {
    auto_free running_worker *running = allocate(json_array_size(workers), sizeof *running);
    json_auto_t *failed = failed_jobs_read_all(why), *listed = json_array(),
                *unusable = json_array();
    if (!failed) return NULL;
    schedule s = {running, .failed = failed, .set_aside = set_aside, .listed = listed,
                  .unusable = unusable};
    find_running_workers(&s, workers);
    for (size_t i = 0; i < queues->count; i++) {
        if (!add_queue(&s, queues->names[i], why)) return NULL;
    }
    return must_have(json_pack("{sI sI so sO sO}", "jobs", s.job_count, "unusable_lines",
                               s.unusable_count, "drain_seconds", json_measurement(s.drain),
                               "listed", listed, "unusable", unusable));
}
