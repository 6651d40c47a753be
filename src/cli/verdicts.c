#include "cli/verdicts.h"

#include "base/log.h"
#include "cli/display.h"
#include "mersenne/exponent.h"
#include "opencl/choice.h"

/* A device that cannot be found now will say why in its check. */
static void name_device(device_verdict *v, const device_list *found, const char *name,
                        bool needs_fp64) {
    device_info device;
    v->title = label_of("Device %s", name);
    if (!device_choose(found, *name ? name : NULL, needs_fp64, &device, &(failure){0})) return;
    v->title = label_of("Device %u (%s)", device.number, device.name.text);
    json_put(v->record, "device", json_printable(device.name.text));
    json_put(v->record, "device_id", json_printable(device_stable_name(found, &device).text));
}

verdict_list verdicts_begin(const listing *devices, bool needs_fp64) {
    const size_t count = devices ? devices->count : 1;
    const verdict_list list = {allocate(count, sizeof *list.of), count};
    auto_device_list found = {0};
    if (devices) devices_find(&found, &(failure){0});
    for (size_t i = 0; i < count; i++) {
        list.of[i].record =
            must_have(json_pack("{sn sn sn sn}", "device", "device_id", "verdict", "cause"));
        if (devices) name_device(&list.of[i], &found, devices->names[i], needs_fp64);
    }
    return list;
}

void verdicts_free(verdict_list *list) {
    for (size_t i = 0; i < list->count; i++) json_decref(list->of[i].record);
    free(list->of);
}

size_t verdicts_count_failed(const verdict_list *list) {
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) count += list->of[i].outcome == FAILED;
    return count;
}

bool verdicts_are_all_refusals(const verdict_list *list, failure *why) {
    for (const device_verdict *v = list->of; v < list->of + list->count; v++) {
        if (v->outcome != FAILED || v->why.blame != BLAME_INPUT) return false;
    }
    *why = list->of[0].why;
    return true;
}

void verdicts_show(const verdict_list *list, const char *passed, const char *failed) {
    for (const device_verdict *v = list->of; v < list->of + list->count; v++) {
        if (v->outcome == FAILED) {
            log_output("%s: %s: %s", v->title.text, failed, v->why.text);
        } else {
            log_output("%s: %s", v->title.text, v->outcome == PASSED ? passed : "not checked");
        }
    }
}

bool verdicts_show_json(const verdict_list *list, failure *why) {
    static const char *const NAMES[] = {"not checked", "pass", "fail"};
    json_auto_t *records = must_have(json_array());
    for (const device_verdict *v = list->of; v < list->of + list->count; v++) {
        json_put_text(v->record, "verdict", NAMES[v->outcome]);
        if (v->outcome == FAILED) json_put(v->record, "cause", json_printable(v->why.text));
        json_array_append(records, v->record);
    }
    return display_json(records, why);
}

json_t *row_of_check(const char *test, const char *engine_name, modulus number, const char *result,
                     const failure *why) {
    json_t *row =
        must_have(json_pack("{ss ss ss so}", "test", test, "engine", engine_name, "result", result,
                            "cause", why ? json_printable(why->text) : json_null()));
    number_put(row, number);
    return row;
}

void row_put_measurement(json_t *row, uint32_t length, measurement m) {
    json_put(row, "fft_length", json_integer(length));
    json_put(row, "iterations", json_integer(m.iterations));
    json_put(row, "microseconds", json_measurement(m.iteration_seconds * 1e6));
    json_put(row, "roundoff", json_measurement(m.roundoff));
}
