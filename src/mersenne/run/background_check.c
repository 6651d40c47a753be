#include "mersenne/run/background_check.h"

#include "base/task.h"

struct background_check {
    task *task;
    test_state state;
    bool passed;
};

static void compute(void *data) {
    background_check *check = data;
    check->passed = check->state.sequence->check_on_host(&check->state);
}

static void dispose(void *data) {
    background_check *check = data;
    state_clear(&check->state); /* which the check only reads */
    free(check);
}

background_check *background_check_start(const test_state *state) {
    background_check *check = allocate(1, sizeof *check);
    state_init(&check->state);
    state_copy(&check->state, state);
    check->task = task_start(compute, check);
    return check;
}

bool background_check_is_done(const background_check *check) { return task_is_done(check->task); }

bool background_check_verdict(const background_check *check, bool *passed, failure *why) {
    *passed = check->passed;
    return task_check(check->task, why);
}

const test_state *background_check_state(const background_check *check) { return &check->state; }

void background_check_discard(background_check *check) {
    if (check) task_abandon(check->task, dispose);
}
