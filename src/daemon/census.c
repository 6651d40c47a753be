#include "daemon/census.h"

#include "base/host.h"
#include "work/pause.h"
#include "work/status_file.h"

#include <string.h>

static bool is_asked(const census *c, const json_t *status) {
    const double number = json_number_in(status, "worker");
    const char *ignored = json_string_value(json_object_get(status, "ignored_pause"));
    if (c->only_own)
        return json_number_in(status, "supervisor") == host_process_id() &&
               strcmp(json_text_in(status, "host"), host_name().text) == 0;
    return number >= 0 && (c->worker == ALL_WORKERS || number == c->worker) &&
           !(ignored && *ignored && strcmp(ignored, pause_token().text) == 0);
}

/* A supervised worker ends for a pause. Any other only leaves its job. */
static bool count(census *c, const json_t *status, failure *why) {
    const bool is_alive = json_flag_in(status, "alive"),
               has_job = json_is_object(json_object_get(status, "job"));
    const label key =
        label_of("%.0f %s", json_number_in(status, "process"), json_text_in(status, "host"));
    const char *unsaved = json_text_in(status, STATUS_UNSAVED),
               *failed = json_text_in(status, STATUS_FAILURE);
    const double number = json_number_in(status, "worker");
    if (is_alive && *unsaved)
        return fail(why, "worker %.0f: %s. It keeps that work in memory, and saves it once it can",
                    number, unsaved);
    if (json_object_get(c->busy, key.text) && (!is_alive || *failed))
        return fail(
            why, "worker %.0f did not end in good order: %s", number,
            *failed ? failed
                    : "it crashed or was killed, and the work since its last checkpoint is lost");
    if (is_alive && has_job) json_put(c->busy, key.text, json_true());
    c->holding += is_alive && (has_job || json_object_get(status, "supervisor"));
    return true;
}

bool census_take(census *c, failure *why) {
    json_auto_t *statuses = status_files_read(why);
    bool is_well = statuses != NULL;
    if (!c->busy) c->busy = json_object();
    c->workers = c->holding = 0;
    EACH_JSON(status, statuses) {
        const double workers =
            LARGER(json_number_in(status, "workers"), json_number_in(status, "worker") + 1);
        if (json_flag_in(status, "alive"))
            c->workers = LARGER(c->workers, (size_t)LARGER(workers, 1));
        if (is_asked(c, status)) is_well = count(c, status, why) && is_well;
    }
    return is_well;
}

void census_free(census *c) { json_decref(c->busy); }
