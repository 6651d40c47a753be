/* The messages are plain structs, since both sides are the same program:
 *
 *     parent   order              plan         go              plan ...
 *     helper            result          built      result
 */
#include "engine/setup/trial_pool.h"

#include "base/clock.h"
#include "base/deadline.h"
#include "base/host.h"

#include <math.h>

/* A compiler takes up to 1 GiB of the host's memory, and a context half that of the device's. */
static const uint64_t HELPER_HOST_BYTES = 2ull << 30, HELPER_DEVICE_BYTES = 1ull << 30;

bool helper_start(child *helper, const device_info *device, helper_order order, failure *why) {
    order.device_number = device->number;
    order.hang_seconds = deadline_limit();
    if (!child_start(helper, (const char *[]){"cllucas", "--as-helper", NULL}, why)) return false;
    child_send(helper, &order,
               sizeof order); /* if it has gone, the wait for its answer shows that */
    return true;
}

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
    const helper_order order = {
        {.problem.modulus = mersenne_number(exponent)}, true, .limits = *limits};
    *pool = (trial_pool){0};
    const size_t wanted = helpers_wanted(device);
    while (pool->count < wanted && helper_start(&pool->helpers[pool->count], device, order, why))
        pool->count++;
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

static bool serve_one(const child *parent, const helper_order *order, const session *s) {
    trial_result result = {.seconds = INFINITY};
    label text;
    device_plan plan;
    char signal = 0;
    if (!child_receive(parent, &text, sizeof text)) return false;
    cl_program built = plan_parse(text.text, &plan, &result.why)
                           ? trial_build(s, &plan, &order->limits, &result.why)
                           : NULL;
    if (!child_send(parent, &signal, 1) || !child_receive(parent, &signal, 1)) return false;
    if (built)
        result =
            trial_time(s, &plan, &order->limits, order->request.problem.modulus.exponent, built);
    return child_send(parent, &result, sizeof result);
}

void pool_serve(const child *parent, const helper_order *order, session *s) {
    const trial_result opened = {s->failed ? INFINITY : 0, s->why};
    if (child_send(parent, &opened, sizeof opened) && !s->failed) {
        while (serve_one(parent, order, s)) continue;
    }
    session_close(s);
}
