#include "cli/each_device.h"

#include "base/log.h"
#include "base/stop.h"
#include "cli/verdicts.h"
#include "engine/setup/setup.h"

static struct {
    verdict_list verdicts;
    device_verdict *current;
    bool prints_json;
} checking;

static bool give_verdicts(failure *why) {
    if (checking.verdicts.count > 1) verdicts_show(&checking.verdicts, "passed", "FAILED");
    return !checking.prints_json || verdicts_show_json(&checking.verdicts, why);
}

/* As when a device hangs. */
static void before_sudden_exit(const failure *why) {
    if (why && !stop_requested()) {
        checking.current->outcome = FAILED;
        checking.current->why = *why;
    }
    give_verdicts(&(failure){0});
}

void note_restraint(restraint limits) {
    if (limits.duty_percent)
        log_note("--duty lets the card work only %u%% of the time; --duty 100 lifts that",
                 limits.duty_percent);
}

void record_fact(const char *key, json_t *value) { json_put(checking.current->record, key, value); }

void record_row(json_t *row) {
    json_t *record = checking.current->record;
    if (!json_object_get(record, "rows")) json_put(record, "rows", json_array());
    json_array_append_new(json_object_get(record, "rows"), row);
}

static bool conclude(failure *why) {
    const verdict_list *list = &checking.verdicts;
    const size_t failed = verdicts_count_failed(list);
    if (verdicts_are_all_refusals(list, why) || !give_verdicts(why)) return false;
    if (failed && list->count == 1) *why = list->of[0].why;
    if (failed && list->count > 1) fail(why, "%zu of %zu devices FAILED", failed, list->count);
    return failed == 0;
}

bool check_each_device(const invocation *run, bool uses_engine, device_check *check, void *context,
                       failure *why) {
    auto_listing devices = {0};
    engine_request request = run->work.run.engine;
    if (!invocation_devices(run, &devices, why)) return false;
    const bool is_on_gmp = uses_engine && request.preferences.kind == ENGINE_GMP;
    auto_verdict_list verdicts =
        verdicts_begin(is_on_gmp ? NULL : &devices, engine_needs_fp64(&request.preferences));
    checking.verdicts = verdicts;
    checking.current = verdicts.of;
    checking.prints_json = run->chosen.json && !run->chosen.benchmark; /* which has its own form */
    stop_set_exit_handler(before_sudden_exit);
    note_restraint(request.preferences.restraint);
    for (size_t i = 0; i < verdicts.count; i++) {
        device_verdict *v = checking.current = &verdicts.of[i];
        request.preferences.device = devices.names[i][0] ? devices.names[i] : NULL;
        if (verdicts.count > 1) log_output("%s: starting", v->title.text);
        v->outcome = check(run, request, context, &v->why) ? PASSED : FAILED;
    }
    stop_set_exit_handler(NULL);
    return conclude(why);
}
