#include "base/stop.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/signals.h"
#include "base/task.h"
#include "base/terminal.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static atomic_uint requests;
static atomic_int exit_allowed;

static _Atomic(void (*)(const failure *)) exit_handler;

static _Atomic(const char *) unfinished_check;

void stop_exit_at_once(const failure *why) {
    static pthread_mutex_t only_once = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&only_once);
    log_live_line("");
    log_note("%s", why ? why->text : "stopped on request");
    void (*const handler)(const failure *) = exit_handler;
    if (handler) handler(why);
    terminal_restore();
    _Exit(why ? EXIT_FAILURE : EXIT_SUCCESS);
}

static void exit_if_allowed(void) {
    if (!requests || exit_allowed == 0) return;
    if (!unfinished_check) stop_exit_at_once(NULL);
    failure why;
    fail(&why, "stopped on request, so %s has not passed", unfinished_check);
    stop_exit_at_once(&why);
}

void stop_request(void) {
    requests++;
    signals_end_sleep();
    exit_if_allowed();
}

static _Atomic double stop_time;

static void await_stop_time(void *unused) {
    (void)unused;
    while (clock_calendar_seconds() < stop_time)
        clock_sleep(fmin(1, stop_time - clock_calendar_seconds()));
    log_note("the time limit is near");
    stop_request();
}

void stop_request_at(double calendar_seconds) {
    static bool is_awaited;
    stop_time = calendar_seconds;
    if (is_awaited || isinf(calendar_seconds)) return;
    is_awaited = true;
    task_abandon(task_start(await_stop_time, NULL), NULL);
}

bool stop_start_watching(failure *why) { return signals_watch(stop_request, why); }

bool stop_requested(void) { return requests > 0; }

unsigned stop_request_count(void) { return requests; }

bool stop_sleep(double seconds) {
    signals_sleep(seconds);
    return !requests;
}

void stop_allow_exit(void) {
    exit_allowed++;
    exit_if_allowed();
}

void stop_allow_failure(const char *check) {
    unfinished_check = check;
    stop_allow_exit();
}

void stop_forbid_exit(void) { exit_allowed--; }

void stop_set_exit_handler(void (*handler)(const failure *why)) { exit_handler = handler; }
