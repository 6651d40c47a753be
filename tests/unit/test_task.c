/* Tasks that are abandoned just as they end, which is when a thread is hardest to release. */
#include "support.h"

#include "base/clock.h"
#include "base/task.h"

#include <sched.h>
#include <stdatomic.h>

enum { TASKS = 10000, OWNERS = 8, MOST_SPINS = 20000 };

static atomic_uint worked, disposed;

static void count_work(void *data) { worked++; }
static void count_disposal(void *data) { disposed++; }

/* Some are abandoned while they work, and the rest at some moment of their thread's exit. */
static void start_and_abandon(void *data) {
    for (unsigned i = 0; i < TASKS / OWNERS; i++) {
        task *t = task_start(count_work, NULL);
        while (i % 8 != 0 && !task_is_done(t)) sched_yield();
        for (volatile unsigned spins = i * 7919 % MOST_SPINS; spins > 0;) spins--;
        task_abandon(t, count_disposal);
    }
}

/* With several owners, a new thread often starts while an old one is still ending. */
static void every_abandoned_task_runs_and_is_disposed_of_once(void **state) {
    task *owners[OWNERS];
    failure why;
    for (size_t i = 0; i < OWNERS; i++) owners[i] = task_start(start_and_abandon, NULL);
    for (size_t i = 0; i < OWNERS; i++) assert_succeeds(task_join(owners[i], &why), why);
    const double limit = clock_seconds() + 60;
    while (disposed < TASKS && clock_seconds() < limit) clock_sleep(0.001);
    assert_int_equal(worked, TASKS);
    assert_int_equal(disposed, TASKS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_abandoned_task_runs_and_is_disposed_of_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
