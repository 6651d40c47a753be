#include "cli/each_device.h"

#include "base/log.h"
#include "base/stop.h"
#include "opencl/choice.h"

typedef struct {
    label title;
    bool has_passed;
    failure why;
} device_verdict;

static struct {
    device_verdict *verdicts;
    size_t count, done;
    bool keeps_output_clear; /* for JSON */
} progress_so_far;

static void say(const char *title, const char *outcome, const char *cause) {
    log_line(progress_so_far.keeps_output_clear ? AS_NOTE : AS_OUTPUT, "%s: %s%s", title, outcome,
             cause);
}

/* This also runs just before a sudden exit, as when a device hangs. */
static void give_verdicts(const failure *cut_short) {
    for (size_t i = 0; i < progress_so_far.count; i++) {
        const device_verdict *v = &progress_so_far.verdicts[i];
        if (i < progress_so_far.done) {
            say(v->title.text,
                v->has_passed ? "passed" : "FAILED: ", v->has_passed ? "" : v->why.text);
        } else if (i == progress_so_far.done && cut_short && !stop_requested()) {
            say(v->title.text, "FAILED: ", cut_short->text);
        } else {
            say(v->title.text, "not checked", "");
        }
    }
}

static label title_of(const char *name) {
    device_info device;
    return device_find(name, false, &device, &(failure){0})
               ? label_of("Device %u (%s)", device.number, device.name.text)
               : label_of("Device %s", name);
}

static bool check_several(const invocation *run, const listing *devices, device_check *check,
                          void *context, failure *why) {
    auto_free device_verdict *verdicts = allocate(devices->count, sizeof *verdicts);
    for (size_t i = 0; i < devices->count; i++) verdicts[i].title = title_of(devices->names[i]);
    progress_so_far.verdicts = verdicts;
    progress_so_far.count = devices->count;
    progress_so_far.keeps_output_clear = run->chosen.json;
    stop_set_exit_handler(give_verdicts);

    size_t failed = 0, refused = 0;
    for (device_verdict *v = verdicts; v < verdicts + devices->count; v++, progress_so_far.done++) {
        engine_request request = run->work.run.engine;
        request.preferences.device = devices->names[v - verdicts];
        say(v->title.text, "starting", "");
        v->has_passed = check(run, request, context, &v->why);
        failed += !v->has_passed;
        refused += !v->has_passed && v->why.blame == BLAME_INPUT;
    }
    stop_set_exit_handler(NULL);
    if (refused == devices->count) {
        *why = verdicts[0].why;
    } else {
        give_verdicts(NULL);
        fail(why, "%zu of %zu devices FAILED", failed, devices->count);
    }
    return failed == 0;
}

bool check_each_device(const invocation *run, bool uses_engine, device_check *check, void *context,
                       failure *why) {
    auto_listing devices = {0};
    engine_request request = run->work.run.engine;
    if (!invocation_devices(run, &devices, why)) return false;
    request.preferences.device = devices.count > 0 && devices.names[0][0] ? devices.names[0] : NULL;
    const bool is_single =
        devices.count <= 1 || (uses_engine && request.preferences.kind == ENGINE_GMP);
    return is_single ? check(run, request, context, why)
                     : check_several(run, &devices, check, context, why);
}
