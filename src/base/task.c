#include "base/task.h"

#include "base/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct task {
    pthread_t thread;
    task_step *work, *dispose;
    void *data;
    bool has_ended_well;
    atomic_bool half_released; /* by the thread when done, or by the owner abandoning it */
};

static void release(task *t) {
    if (!atomic_exchange(&t->half_released, true)) return;
    if (t->dispose) t->dispose(t->data);
    free(t);
}

static void *run(void *self) {
    task *t = self;
    jmp_buf escape;
    if (setjmp(escape) == 0) {
        memory_set_escape(&escape);
        t->work(t->data);
        t->has_ended_well = true;
    }
    memory_set_escape(NULL);
    release(t);
    return NULL;
}

task *task_start(task_step *work, void *data) {
    task *t = allocate(1, sizeof *t);
    t->work = work;
    t->data = data;
    return must_have(pthread_create(&t->thread, NULL, run, t) == 0 ? t : NULL);
}

bool task_is_done(const task *t) { return t->half_released; }

bool task_check(const task *t, failure *why) {
    if (!t->has_ended_well) *why = OUT_OF_MEMORY;
    return t->has_ended_well;
}

bool task_join(task *t, failure *why) {
    if (pthread_join(t->thread, NULL) != 0) abort();
    const bool has_ended_well = task_check(t, why);
    free(t);
    return has_ended_well;
}

void task_abandon(task *t, task_step *dispose) {
    if (pthread_detach(t->thread) != 0) abort();
    t->dispose = dispose;
    release(t);
}
