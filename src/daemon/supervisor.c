#include "daemon/supervisor.h"

#include "base/clock.h"
#include "base/deadline.h"
#include "base/log.h"
#include "base/process.h"
#include "base/stop.h"
#include "daemon/census.h"
#include "daemon/metrics.h"
#include "daemon/page.h"
#include "work/finish.h"
#include "work/pause.h"
#include "work/primenet.h"
#include "work/status_file.h"
#include "work/worker.h"

#include <math.h>
#include <string.h>

/* Takes over `text`, which is NULL after a failure. */
static bool write_text(const char *folder, const char *name, char *text, failure *why) {
    const bool written =
        text && file_replace_unsynced(path_of("%s/%s", folder, name).text, view_of(text), why);
    free(text);
    return written;
}

void publish_status(const work_settings *settings) {
    static bool has_failed;
    const char *folder = settings->status_folder;
    failure why;
    const bool is_fresh =
        !folder || (folder_create(folder, &why) &&
                    write_text(folder, "status.html", status_page(settings, &why), &why) &&
                    write_text(folder, "cllucas.prom", status_metrics(settings, &why), &why));
    if (!is_fresh && !has_failed) log_note("the status files will be out of date: %s", why.text);
    has_failed = !is_fresh;
}

enum { TICKS_PER_SECOND = 4, MOST_FAILURES = 3, WRONG_USAGE = 2, LEAST_HANG_SECONDS = 3 };
static const double LONGEST_PAUSE_SECONDS = 600, HEALTHY_SECONDS = 600, STOP_PATIENCE_SECONDS = 30;
static const double END_POLL_SECONDS = 0.01;

typedef enum { WAITING, RUNNING, PAUSED, FINISHED, GIVEN_UP } worker_state;

typedef struct {
    worker_state state;
    bool is_saving; /* it has been asked to stop, for a pause or a reload */
    child process;
    double since;          /* it started, or may start */
    unsigned failures;     /* in a row */
    unsigned silent_ticks; /* counted, not timed, so that a suspended machine blames nobody */
} worker_process;

typedef struct {
    const worker_setup *setup;
    const work_settings *settings;
    worker_process *workers;
    bool is_stopping;
} supervisor;

static bool start(const supervisor *s, size_t number, failure *why) {
    const label role = label_of("--as-worker=%zu/%zu:%s", number, s->setup->devices.count,
                                s->setup->devices.names[number]);
    const listing *shared = &s->setup->arguments;
    auto_free const char **arguments = allocate(shared->count + 2, sizeof *arguments);
    memcpy(arguments, shared->names, shared->count * sizeof *arguments);
    arguments[shared->count] = role.text;
    return child_start(&s->workers[number].process, arguments, why);
}

static void after_failure(const supervisor *s, size_t number, const char *what, bool is_final) {
    worker_process *p = &s->workers[number];
    p->failures = clock_seconds() - p->since > HEALTHY_SECONDS ? 1 : p->failures + 1;
    const double pause = fmin(exp2(p->failures - 1.0), LONGEST_PAUSE_SECONDS);
    p->since = clock_seconds() + pause;
    p->state = is_final || (!waits_for_work(s->settings) && p->failures == MOST_FAILURES) ? GIVEN_UP
                                                                                          : WAITING;
    if (p->state == GIVEN_UP) {
        log_note("worker %zu %s; giving up on it", number, what);
    } else {
        log_note("worker %zu %s; starting it again in %.0f s", number, what, pause);
    }
}

static void after_end(const supervisor *s, size_t number, ending how) {
    if (how.status < 0) { /* any other worker has reported its own failure */
        failure why;
        fail(&why, "worker %zu %s", number, how.text.text);
        notify_failure(s->settings, &why);
    }
    /* A daemon's worker ends well only if someone stopped it alone. */
    if (s->workers[number].is_saving && !s->is_stopping && !stop_requested()) {
        s->workers[number] = (worker_process){.state = WAITING};
    } else if (how.status == 0 && (s->is_stopping || stop_requested() ||
                                   !waits_for_work(s->settings) || s->settings->run.stop_after)) {
        s->workers[number].state = FINISHED;
    } else {
        after_failure(s, number, how.text.text,
                      how.status == WRONG_USAGE || s->is_stopping || stop_requested());
    }
}

/* A worker that cannot save waits until it can, unless it is asked a second time. */
static void ask_to_save(worker_process *p) {
    if (!p->is_saving) child_ask_to_stop(&p->process);
    p->is_saving = true;
}

/* Only the end of its process is sure to free all that a driver holds. */
static void follow_pause(const supervisor *s, size_t number) {
    worker_process *p = &s->workers[number];
    const bool is_paused = worker_is_paused((int)number);
    if (is_paused && p->state == RUNNING) {
        ask_to_save(p);
    } else if (is_paused && p->state == WAITING) {
        p->state = PAUSED;
        log_note("worker %zu is %s", number, pause_text((int)number).text);
    } else if (p->state == PAUSED && finish_leaves_no_job(s->settings)) {
        p->state = FINISHED;
    } else if (!is_paused && p->state == PAUSED) {
        *p = (worker_process){.state = WAITING};
        log_note("worker %zu resumes", number);
    }
}

static void tend(const supervisor *s, size_t number) {
    worker_process *p = &s->workers[number];
    failure why;
    ending how;
    follow_pause(s, number);
    if (p->state == WAITING && clock_seconds() >= p->since) {
        *p = (worker_process){.state = RUNNING, .since = clock_seconds(), .failures = p->failures};
        if (!start(s, number, &why)) after_failure(s, number, why.text, false);
    } else if (p->state == RUNNING && child_has_ended(&p->process, &how)) {
        after_end(s, number, how);
    } else if (p->state == RUNNING) {
        const uint32_t limit = LARGER(s->setup->hang_seconds, LEAST_HANG_SECONDS);
        p->silent_ticks = child_was_heard(&p->process) ? 0 : p->silent_ticks + 1;
        if (p->silent_ticks != limit * TICKS_PER_SECOND) return;
        log_note("worker %zu hangs: it has been silent for %u s", number, limit);
        child_kill(&p->process);
    }
}

static size_t count_in_state(const supervisor *s, worker_state state) {
    size_t count = 0;
    for (size_t i = 0; i < s->setup->devices.count; i++) count += s->workers[i].state == state;
    return count;
}

static void collect_ended(const supervisor *s) {
    for (size_t i = 0; i < s->setup->devices.count; i++) {
        ending how;
        if (s->workers[i].state == RUNNING && child_has_ended(&s->workers[i].process, &how))
            after_end(s, i, how);
    }
}

static void tell_running(const supervisor *s, void (*tell)(const child *c)) {
    for (size_t i = 0; i < s->setup->devices.count; i++) {
        if (s->workers[i].state == RUNNING) tell(&s->workers[i].process);
    }
}

/* Workers that do not stop in time are killed. */
static void stop_all(supervisor *s) {
    s->is_stopping = true;
    const double limit = clock_seconds() + STOP_PATIENCE_SECONDS;
    for (double next_request = 0; count_in_state(s, RUNNING) > 0 && clock_seconds() < limit;
         clock_sleep(END_POLL_SECONDS)) {
        if (clock_seconds() >= next_request) {
            tell_running(s, child_ask_to_stop);
            next_request = clock_seconds() + 1.0 / TICKS_PER_SECOND;
        }
        collect_ended(s);
    }
    tell_running(s, child_kill);
}

static bool save_all(const supervisor *s, failure *why) {
    census own = {.only_own = true};
    bool is_well = census_take(&own, why);
    for (size_t i = 0; is_well && i < s->setup->devices.count; i++) {
        if (s->workers[i].state == RUNNING) ask_to_save(&s->workers[i]);
    }
    const double limit = clock_seconds() + STOP_PATIENCE_SECONDS;
    while (is_well && count_in_state(s, RUNNING) > 0) {
        is_well = (clock_seconds() < limit && stop_sleep(END_POLL_SECONDS)) ||
                  fail(why, "a worker has not stopped");
        collect_ended(s);
        is_well = is_well && census_take(&own, why);
    }
    census_free(&own);
    return is_well;
}

static bool takes_new_settings(const supervisor *s) {
    failure why;
    if (!s->setup->has_new_settings(s->setup->context)) return false;
    if (save_all(s, &why)) return true;
    s->setup->drop_new_settings(s->setup->context, &why);
    return false;
}

static bool has_work_left(const supervisor *s) {
    return count_in_state(s, FINISHED) + count_in_state(s, GIVEN_UP) < s->setup->devices.count;
}

static void do_chores(const supervisor *s, double *next_time) {
    if (clock_seconds() < *next_time) return;
    primenet_note_unserved_queues(s->settings, s->setup->devices.count);
    publish_status(s->settings);
    *next_time = clock_seconds() + s->settings->status_seconds;
}

bool supervisor_run(const worker_setup *setup, const work_settings *settings, failure *why) {
    supervisor s = {setup, settings, allocate(setup->devices.count, sizeof(worker_process)), false};
    double next_chores = 0;
    do {
        working_folder_follow(settings, why); /* the workers say if it has gone */
        for (size_t i = 0; i < setup->devices.count; i++) tend(&s, i);
        status_file_say_pausing_program(pause_program().text);
        do_chores(&s, &next_chores);
    } while (has_work_left(&s) && stop_sleep(1.0 / TICKS_PER_SECOND) && !takes_new_settings(&s));
    stop_all(&s);
    const size_t failed = count_in_state(&s, GIVEN_UP) + count_in_state(&s, RUNNING);
    free(s.workers);
    return failed == 0 || fail(why, "%zu of %zu workers failed; the log has the cause", failed,
                               setup->devices.count);
}
