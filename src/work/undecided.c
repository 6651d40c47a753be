#include "work/undecided.h"

#include "base/log.h"
#include "work/delivery.h"
#include "work/status_file.h"

#include <string.h>

/* Each waiting job takes a core or two, and some hundred megabytes. */
enum { MOST_WAITING = 4 };

static struct {
    claim claim;
    assignment job;
    path queue_file;
    pending_job *pending;
} waiting[MOST_WAITING];
static size_t count;

/* A job that failed here is run again, and must then fail where that is counted against it. */
static bool has_failed;

bool undecided_add(const claim *c, const assignment *job, const char *queue_file,
                   pending_job *pending) {
    if (count == MOST_WAITING || has_failed) return false;
    waiting[count].claim = *c;
    waiting[count].job = *job;
    waiting[count].queue_file = path_of("%s", queue_file);
    waiting[count++].pending = pending;
    return true;
}

static void release(size_t i) {
    waiting[i].pending->discard(waiting[i].pending);
    claim_release(&waiting[i].claim);
    memmove(waiting + i, waiting + i + 1, (--count - i) * sizeof *waiting);
}

void undecided_tend(const work_settings *settings) {
    for (size_t i = 0; i < count;) {
        const pending_job *pending = waiting[i].pending;
        if (!pending->is_decided(pending)) {
            i++;
            continue;
        }
        job_result result = {0};
        failure why;
        if (!pending->finish(pending, &result, &why) ||
            !delivery_make(&waiting[i].claim, &waiting[i].job, &result, waiting[i].queue_file.text,
                           settings, &why)) {
            log_note("%s on %s: %s", waiting[i].job.kind->name,
                     modulus_name(waiting[i].job.modulus).text, why.text);
            has_failed = true;
        }
        result_free(&result);
        release(i);
    }
}

static void show_progress(void *display, const progress *now) {
    const run_observer *observer = display;
    status_file_say_progress(now);
    observer->on_progress(observer->context, now);
}

bool undecided_await(const work_settings *settings) {
    if (count == 0) return false;
    run_observer display = settings->display;
    pending_await(waiting[0].pending,
                  &(run_observer){.context = &display, .on_progress = show_progress});
    status_file_say_idle();
    return true;
}

void undecided_abandon(void) {
    while (count > 0) release(0);
}
