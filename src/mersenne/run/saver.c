#include "mersenne/run/saver.h"

#include "base/clock.h"
#include "base/log.h"
#include "mersenne/store/checkpoints.h"

enum { POINT_TRIES = 3 };
static const double POINT_PAUSE_SECONDS = 0.1;

void saver_open(saver *s, const claim *c, const char *archive, const point_store *points) {
    *s = (saver){c, archive, points, .checkpoint = {.owner = s}, .point = {.owner = s}};
    state_init(&s->checkpoint.state);
    state_init(&s->point.state);
}

static void write_checkpoint(void *data) {
    background_write *w = data;
    w->failed =
        !checkpoints_save(w->owner->claim, &w->state, w->verified, w->owner->archive, &w->why);
    if (w->failed)
        log_note("%s; the earlier checkpoints stay, and saving will be retried", w->why.text);
}

static void write_point(void *data) {
    background_write *w = data;
    for (int tries = 1; tries <= POINT_TRIES; tries++) {
        w->failed =
            !claim_check(w->owner->claim, &w->why) ||
            !point_write(w->owner->points, w->state.iteration, w->state.residues[VALUE], &w->why);
        if (!w->failed) return;
        clock_sleep(POINT_PAUSE_SECONDS);
    }
}

static void finish(background_write *w) {
    if (w->task && !task_join(w->task, &w->why)) w->failed = true;
    w->task = NULL;
}

static void start(background_write *w, task_step *write, const test_state *state, bool verified) {
    finish(w);
    state_copy(&w->state, state);
    w->verified = verified;
    w->task = task_start(write, w);
}

void saver_checkpoint(saver *s, const test_state *state, bool verified) {
    finish(&s->point);
    if (!s->point.failed) start(&s->checkpoint, write_checkpoint, state, verified);
}

void saver_point(saver *s, const test_state *state) {
    finish(&s->point);
    if (!s->point.failed) start(&s->point, write_point, state, false);
}

bool saver_has_lost_point(saver *s, failure *why) {
    if (s->point.task && task_is_done(s->point.task)) finish(&s->point);
    if (s->point.task || !s->point.failed) return false;
    fail(why, "%s. " PROOF_DISK_ADVICE, s->point.why.text);
    return true;
}

bool saver_is_behind(saver *s) {
    if (s->checkpoint.task && task_is_done(s->checkpoint.task)) finish(&s->checkpoint);
    return !s->checkpoint.task && s->checkpoint.failed;
}

bool saver_flush(saver *s, failure *why) {
    background_write *w = &s->checkpoint;
    finish(&s->point);
    finish(w);
    if (w->failed) w->failed = !checkpoints_save(s->claim, &w->state, w->verified, s->archive, why);
    return !saver_has_lost_point(s, why) && !w->failed;
}

void saver_close(saver *s) {
    finish(&s->checkpoint);
    finish(&s->point);
    state_clear(&s->checkpoint.state);
    state_clear(&s->point.state);
}
