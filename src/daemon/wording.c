#include "daemon/wording.h"

#include "base/clock.h"
#include "mersenne/exponent.h"

#include <string.h>

/* A living worker writes its status every few seconds while it has a job. */
enum { SILENT_SECONDS = 30, JOULES_A_KILOWATT_HOUR = 3600000 };

label speed_text(double seconds, const char *unit) {
    if (unit && *unit) return label_of("%.3g s/%s", seconds, unit);
    return seconds < 1e-3 ? label_of("%.2f us/iter", seconds * 1e6)
                          : label_of("%.2f ms/iter", seconds * 1e3);
}

label count_text(double done, double all, const char *unit) {
    return label_of("%.0f of %.0f %s%s done", done, all, unit, all == 1 ? "" : "s");
}

label minute_text(const json_t *calendar_seconds) {
    if (!json_is_number(calendar_seconds)) return (label){""};
    const label whole = clock_local_text(json_number_value(calendar_seconds));
    return label_of("%.*s", (int)(strlen(whole.text) - strlen(":00")), whole.text);
}

const char *daemon_state_text(const json_t *overview) {
    const char *daemon = json_text_in(overview, "daemon");
    return strcmp(daemon, "none") == 0 ? "not running" : daemon;
}

label number_text(const json_t *item) { return modulus_name(number_in(item)); }

label paused_text(const json_t *overview, size_t index) {
    const label end = minute_text(json_array_get(json_object_get(overview, "paused_until"), index));
    const char *program = json_text_in(overview, "paused_by");
    if (end.text[0]) return label_of("paused until %s", end.text);
    return *program ? label_of("paused while %s runs", program) : label_of("paused");
}

label worker_state_text(const json_t *overview, const json_t *worker) {
    const label age = duration_text(json_number_in(worker, "age_seconds"));
    if (!json_flag_in(worker, "alive")) return label_of("dead, last heard of %s ago", age.text);
    if (*json_text_in(worker, "unsaved")) return label_of("waiting until it can save its work");
    if (json_is_object(json_object_get(worker, "job")))
        return json_number_in(worker, "age_seconds") > SILENT_SECONDS
                   ? label_of("silent for %s", age.text)
                   : label_of("running");
    EACH_JSON(number, json_object_get(overview, "paused")) {
        if (json_equal(number, json_object_get(worker, "worker")))
            return paused_text(overview, number_index);
    }
    return label_of("idle");
}

bool worker_is_listed(const json_t *overview, json_int_t number) {
    EACH_JSON(worker, json_object_get(overview, "workers")) {
        if (json_integer_value(json_object_get(worker, "worker")) == number &&
            starts_with(worker_state_text(overview, worker).text, "paused"))
            return true;
    }
    return false;
}

double job_position(const json_t *job) {
    return json_number_in(job, "iteration") + json_number_in(job, "under_way");
}

label job_text(const json_t *job) {
    const double iteration = json_number_in(job, "iteration"),
                 last = json_number_in(job, "last_iteration");
    const char *unit = json_text_in(job, "unit"), *remark = json_text_in(job, "remark");
    const label place = *unit ? count_text(iteration, last, unit)
                              : label_of("iteration %.0f of %.0f", iteration, last);
    const label speed = speed_text(json_number_in(job, "iteration_seconds"), unit);
    const double percent = 100 * job_position(job) / last;
    const label state = json_object_get(job, "under_way") && !*unit
                            ? label_of("%.2f%% done%s%s", percent, *remark ? ", " : "", remark)
                            : label_of("%s (%.2f%%), %s", place.text, percent, speed.text);
    return label_of("%s, ETA %s, %.0f errors", state.text,
                    duration_text(json_number_in(job, "eta_seconds")).text,
                    json_number_in(job, "errors"));
}

static label with_reading(label text, const json_t *job, const char *key, const char *format,
                          double unit) {
    if (!json_is_number(json_object_get(job, key))) return text;
    return label_of("%s%s%s", text.text, text.text[0] ? ", " : "",
                    label_of(format, json_number_in(job, key) / unit).text);
}

label readings_text(const json_t *job) {
    label text = with_reading((label){""}, job, "celsius", "%.0f \u00b0C", 1);
    text = with_reading(text, job, "watts", "%.0f W", 1);
    return with_reading(text, job, "joules", "%.3f kWh for this job", JOULES_A_KILOWATT_HOUR);
}

label queue_summary_text(const json_t *queue) {
    const double drain = json_number_in(queue, "drain_seconds");
    return label_of("%.0f jobs, %.0f unusable lines%s%s", json_number_in(queue, "jobs"),
                    json_number_in(queue, "unusable_lines"), drain > 0 ? "; empty in about " : "",
                    drain > 0 ? duration_text(drain).text : "");
}

label disk_text(const json_t *disk) {
    return label_of("%s for jobs, %s of proofs, %s free",
                    size_text((uint64_t)json_number_in(disk, "job_bytes")).text,
                    size_text((uint64_t)json_number_in(disk, "proof_bytes")).text,
                    size_text((uint64_t)json_number_in(disk, "free_bytes")).text);
}

label result_detail_text(const json_t *result) {
    label text = label_of("%s%s", json_text_in(result, "res64"), json_text_in(result, "sha3-hash"));
    EACH_JSON(factor, json_object_get(result, "factors")) {
        const char *digits = json_is_string(factor) ? json_string_value(factor) : "";
        const bool fits = strlen(text.text) + strlen(digits) + sizeof ", , ..." <= sizeof text.text;
        text = label_of("%s%s%s", text.text, factor_index ? ", " : "", fits ? digits : "...");
        if (!fits) break;
    }
    make_printable(text.text);
    return text;
}
