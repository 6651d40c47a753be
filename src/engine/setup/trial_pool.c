/* The messages are plain structs, since both sides are the same program:
 *
 *     parent   setting            plan         go              plan ...
 *     helper            result          built      result
 */
#include "engine/setup/trial_pool.h"

#include "base/clock.h"
#include "base/deadline.h"
#include "base/host.h"
#include "opencl/choice.h"

#include <math.h>

/* A compiler takes up to 1 GiB of the host's memory, and a context half that of the device's. */
static const uint64_t HELPER_HOST_BYTES = 2ull << 30, HELPER_DEVICE_BYTES = 1ull << 30;

typedef struct {
    unsigned device_number, hang_seconds;
    uint32_t exponent;
    plan_limits limits;
} trial_setting;

/* One processor is left for launching kernels. A CPU device needs them all. */
static size_t helpers_wanted(const device_info *device) {
    const uint64_t with_memory =
        SMALLER(host_memory() / HELPER_HOST_BYTES, device->memory / HELPER_DEVICE_BYTES);
    const uint64_t most = SMALLER(SMALLER(with_memory, host_processors() - 1), MOST_HELPERS);
    return device->is_gpu ? (size_t)LARGER(most, 1) : 1;
}

static void swap_places(trial_pool *pool, size_t a, size_t b) {
    const child first = pool->helpers[a];
    pool->helpers[a] = pool->helpers[b];
    pool->helpers[b] = first;
}

static ending dismiss(trial_pool *pool, size_t index) {
    swap_places(pool, index, --pool->count);
    return child_end(&pool->helpers[pool->count]);
}

/* A device in exclusive mode admits only one helper, so those that cannot open it are dismissed. */
bool pool_open(trial_pool *pool, const device_info *device, const plan_limits *limits,
               uint32_t exponent, failure *why) {
    const trial_setting setting = {device->number, deadline_limit(), exponent, *limits};
    *pool = (trial_pool){0};
    for (size_t wanted = helpers_wanted(device); pool->count < wanted; pool->count++) {
        const char *arguments[] = {"cllucas", "--as-plan-timer", NULL};
        if (!child_start(&pool->helpers[pool->count], arguments, why)) break;
        child_send(&pool->helpers[pool->count], &setting, sizeof setting);
    }
    for (size_t i = pool->count; i-- > 0;) {
        trial_result opened;
        if (!child_receive(&pool->helpers[i], &opened, sizeof opened)) {
            fail(why, "a helper for timing plans %s", dismiss(pool, i).text.text);
        } else if (isinf(opened.seconds)) {
            *why = opened.why;
            dismiss(pool, i);
        }
    }
    return pool->count > 0;
}

void pool_close(trial_pool *pool) {
    while (pool->count > 0) dismiss(pool, 0);
}

/* If the helper has gone, pool_finish_one finds out. */
void pool_start(trial_pool *pool, const device_plan *plan) {
    const label text = plan_text(plan);
    pool->trials[pool->busy].plan = *plan;
    pool->trials[pool->busy].started = clock_seconds();
    child_send(&pool->helpers[pool->busy++], &text, sizeof text);
}

trial_result pool_finish_one(trial_pool *pool, device_plan *plan) {
    trial_result result = {.seconds = INFINITY};
    size_t index = 0;
    char signal = 0;
    if (!children_wait(pool->helpers, pool->busy, &index, &result.why)) index = 0;
    const child *h = &pool->helpers[index];
    const bool has_answered = child_receive(h, &signal, 1) && child_send(h, &signal, 1) &&
                              child_receive(h, &result, sizeof result);
    *plan = pool->trials[index].plan;
    pool->last_seconds = clock_seconds() - pool->trials[index].started;
    pool->trials[index] = pool->trials[--pool->busy];
    swap_places(pool, index, pool->busy);
    if (!has_answered) {
        result.seconds = INFINITY;
        fail(&result.why, "the helper that tried it %s", dismiss(pool, pool->busy).text.text);
    }
    return result;
}

static bool serve_one(const child *parent, const trial_setting *setting, const session *s) {
    trial_result result = {.seconds = INFINITY};
    label text;
    device_plan plan;
    char signal = 0;
    if (!child_receive(parent, &text, sizeof text)) return false;
    cl_program built = plan_parse(text.text, &plan, &result.why)
                           ? trial_build(s, &plan, &setting->limits, &result.why)
                           : NULL;
    if (!child_send(parent, &signal, 1) || !child_receive(parent, &signal, 1)) return false;
    if (built) result = trial_time(s, &plan, &setting->limits, setting->exponent, built);
    return child_send(parent, &result, sizeof result);
}

bool pool_serve(failure *why) {
    child parent;
    trial_setting setting;
    if (!process_become_child(&parent, why)) return false;
    if (!child_receive(&parent, &setting, sizeof setting))
        return fail_input(why, "only cllucas itself can start a helper");
    deadline_set_limit(setting.hang_seconds);

    session s = {.failed = true};
    device_info device;
    if (device_find(label_of("%u", setting.device_number).text, false, &device, &s.why))
        session_open(&s, &device);
    const trial_result opened = {s.failed ? INFINITY : 0, s.why};
    if (child_send(&parent, &opened, sizeof opened) && !s.failed) {
        while (serve_one(&parent, &setting, &s)) continue;
    }
    session_close(&s);
    return true;
}
