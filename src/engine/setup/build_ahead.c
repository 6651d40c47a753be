#include "engine/setup/build_ahead.h"

#include "base/deadline.h"
#include "base/process.h"
#include "base/task.h"
#include "engine/setup/open.h"
#include "opencl/choice.h"

/* A shorter test would end before the helper, and a longer one gains too little. */
static const double LEAST_SECONDS = 3, MOST_SECONDS = 120;

typedef struct {
    engine_request request; /* with no pointers */
    unsigned device_number, hang_seconds;
} order;

static void await_end(void *builder) {
    child_receive(builder, &(char){0}, 1);
    child_end(builder);
}

/* After any failure here, the kernels are simply built when they are needed. */
void build_confirming_engine_ahead(const engine_request *request, const engine *e,
                                   const device_info *device) {
    const double seconds = request->problem.squarings_ahead * e->squaring_seconds;
    if (!device->is_gpu || !e->about.is_newly_built || e->about.other_kind == ENGINE_AUTOMATIC ||
        request->problem.is_brief || request->problem.slots || seconds < LEAST_SECONDS ||
        seconds > MOST_SECONDS)
        return;
    order wanted = {confirming_request(*request, e->about.other_kind), device->number,
                    deadline_limit()};
    wanted.request.preferences.device = NULL;
    child *builder = allocate(1, sizeof *builder);
    if (!child_start(builder, (const char *[]){"cllucas", "--as-builder", NULL}, &(failure){0})) {
        free(builder);
        return;
    }
    child_send(builder, &wanted, sizeof wanted);
    task_abandon(task_start(await_end, builder), free);
}

bool build_for_parent(failure *why) {
    child parent;
    order wanted;
    device_info device;
    if (!process_become_child(&parent, why)) return false;
    if (!child_receive(&parent, &wanted, sizeof wanted))
        return fail_input(why, "only cllucas itself can start a helper");
    deadline_set_limit(wanted.hang_seconds);
    wanted.request.preferences.strict = true;
    if (device_find(label_of("%u", wanted.device_number).text, false, &device, why))
        engine_close(open_on_device(&wanted.request, &device, why));
    return true;
}
