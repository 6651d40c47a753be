#include "mersenne/run/background_check.h"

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

void background_check_discard(background_check *check) {
    if (check) task_abandon(check->task, dispose);
}
