#include "job/sitting.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/stop.h"

static const double LOOK_SECONDS = 0.05, REPORT_SECONDS = 10, SAVE_RETRY_SECONDS = 10;

/* A share of the job, for those who count whole steps. */
static uint32_t place_of(double share) { return (uint32_t)(share * 4e9); }

sitting sitting_begin(const job_context *context, const work_format *format, const void *state,
                      test_history *history) {
    const double now = clock_seconds();
    return (sitting){context,
                     format,
                     state,
                     history,
                     .timed_until = now,
                     .last_report = now,
                     .next_save = now + context->run->save_seconds};
}

static void count_time(sitting *s) {
    const double now = clock_seconds();
    s->history->seconds += now - s->timed_until;
    s->timed_until = now;
}

bool sitting_look_is_due(sitting *s) {
    const run_observer *observer = s->context->observer;
    if (clock_seconds() - s->last_look < LOOK_SECONDS) return false;
    s->last_look = clock_seconds();
    s->makes_way =
        s->makes_way || (observer->on_stretch && observer->on_stretch(observer->context));
    return true;
}

void sitting_report(sitting *s, progress now) {
    const run_observer *observer = s->context->observer;
    s->last_report = clock_seconds();
    if (observer->on_report) observer->on_report(observer->context, &now, &(interim){0});
}

void sitting_show(sitting *s, progress now) {
    const run_observer *observer = s->context->observer;
    count_time(s);
    now.history = *s->history;
    if (observer->on_progress) observer->on_progress(observer->context, &now);
    if (!now.activity && clock_seconds() - s->last_report >= REPORT_SECONDS) sitting_report(s, now);
}

bool sitting_must_leave(const sitting *s) { return s->makes_way || stop_requested(); }

bool sitting_save_is_due(const sitting *s) { return clock_seconds() >= s->next_save; }

static bool write_state(sitting *s, failure *why) {
    count_time(s);
    s->is_saved = saved_work_write(s->context, s->format, s->state, why);
    s->next_save =
        clock_seconds() + (s->is_saved ? s->context->run->save_seconds : SAVE_RETRY_SECONDS);
    return s->is_saved;
}

bool sitting_save(sitting *s, double share, failure *why) {
    const run_observer *observer = s->context->observer;
    if (!write_state(s, why))
        log_note("%s; the earlier checkpoints stay, and saving will be retried", why->text);
    s->makes_way =
        (observer->on_save && observer->on_save(observer->context, place_of(share), NULL)) ||
        s->makes_way;
    return s->is_saved;
}

bool sitting_may_retry(sitting *s, double share, const char *what, failure *why) {
    if (!streak_allows_retry(&s->faults, place_of(share)))
        return fail_device(why,
                           "%s, and %d retries have failed. The checkpoints are kept in %s; test "
                           "the device with cllucas -r and cllucas --memtest",
                           what, MOST_RETRIES, s->context->claim->folder.text);
    log_note("%s; going back to the last work that was checked", what);
    return true;
}

void sitting_note_passed(sitting *s, double share) {
    streak_note_passed(&s->faults, place_of(share));
}

/* The state is on the host, so it can wait for the disk. No wait brings back a lost claim. */
run_outcome sitting_leave(sitting *s, double share, failure *why) {
    const job_context *context = s->context;
    const run_observer *observer = context->observer;
    failure unsaved;
    while (!write_state(s, &unsaved)) {
        fail(why, "the work since the last checkpoint is not saved: %s", unsaved.text);
        if (!observer->on_unsaved || !claim_check(context->claim, &unsaved) ||
            !observer->on_unsaved(observer->context, why))
            return RUN_FAILED;
    }
    if (!stop_requested()) return RUN_MADE_WAY;
    log_note("stopped on request; %s of %s is saved at %.2f%%", context->job->kind->name,
             modulus_name(context->job->modulus).text, 100 * share);
    return RUN_STOPPED;
}
