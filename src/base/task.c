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

/* The task is freed by whichever lets go of it last: its thread, or its owner. A thread that is
 * last detaches itself, and an owner that is last joins the thread. With MinGW's threads, detaching
 * a thread from outside just as it ends can hang or crash the next one to start. */
static void release(task *t, bool is_owner) {
    if (!atomic_exchange(&t->half_released, true)) return;
    if ((is_owner ? pthread_join(t->thread, NULL) : pthread_detach(pthread_self())) != 0) abort();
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
    release(t, false);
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
    t->dispose = dispose;
    release(t, true);
}
