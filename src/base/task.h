/* Work on a thread of its own. */
#pragma once

#include "base/failure.h"

typedef struct task task;
typedef void task_step(void *data);

/* Runs work(data). Ends the program if no thread can be had, as a failed allocation does. */
task *task_start(task_step *work, void *data);
bool task_is_done(const task *t);

/* Once it is done: false if the work was cut short for want of memory. That is left for the task's
 * owner to report, since only the owner knows which job it belongs to. */
bool task_check(const task *t, failure *why);

/* Each of these frees the task. The first waits for it, and returns as task_check does. After the
 * second, dispose(data) runs once the work has ended, unless it is NULL. */
bool task_join(task *t, failure *why);
void task_abandon(task *t, task_step *dispose);
