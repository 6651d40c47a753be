/* A job's check on the host, on another thread: it takes most of a minute, and cannot be
 * interrupted. */
#pragma once

#include "base/task.h"
#include "mersenne/sequence.h"

/* Once the task is done, and has passed task_check, `passed` is the verdict on the state. */
typedef struct {
    task *task;
    test_state state;
    bool passed;
} background_check;

background_check *background_check_start(const test_state *state);
void background_check_discard(background_check *check); /* never waits; accepts NULL */
