#include "work/history.h"

#include "base/clock.h"
#include "base/host.h"
#include "work/queue/failed_jobs.h"

#include <string.h>

/* A full file holds about a week of samples, a minute apart. */
enum { FULL_BYTES = 1 << 20 };

static const char ENDING[] = ".history", OLDER_ENDING[] = ".history.old";

/* Old histories are removed, since a cluster's jobs run on ever new hosts. */
static bool remove_outdated(const char *ending, failure *why) {
    auto_listing files = {0};
    bool removed = folder_list(STATUS_FOLDER, "", ending, &files, why);
    for (size_t i = 0; removed && i < files.count; i++) {
        const path file = path_of(STATUS_FOLDER "/%s", files.names[i]);
        if (clock_calendar_seconds() - file_time(file.text) > HISTORY_SECONDS)
            removed = file_remove(file.text, why);
    }
    return removed;
}

bool history_record(int worker, const json_t *job, failure *why) {
    const path file = path_of(STATUS_FOLDER "/%s.%d%s", host_name().text, worker, ENDING);
    uint64_t size = 0;
    if (!remove_outdated(ENDING, why) || !remove_outdated(OLDER_ENDING, why) ||
        (file_exists(file.text) && !file_size(file.text, &size, why)) ||
        (size >= FULL_BYTES && !file_rename(file.text, path_of("%s.old", file.text).text, why)))
        return false;
    json_auto_t *sample = must_have(json_pack(
        "{sI sf sO sO sO}", "time", (json_int_t)clock_calendar_seconds(), "iteration_seconds",
        json_number_in(job, "iteration_seconds") / json_number_in(job, "iteration_squarings"),
        "roundoff", json_object_get(job, "roundoff"), "errors", json_object_get(job, "errors"),
        "celsius", json_object_get(job, "celsius")));
    auto_free char *line = must_have(json_dumps(sample, JSON_COMPACT | JSON_REAL_PRECISION(4)));
    return file_append_line(file.text, line, why);
}

/* A file may have just been replaced, and a line cut short by a power cut. */
static void add_samples(const char *file, json_t *samples) {
    auto_bytes text = {0};
    if (!file_read_part(file, 0, 2 * FULL_BYTES, &text, &(failure){0})) return;
    const double now = clock_calendar_seconds();
    for (char *rest = (char *)text.data; rest;) {
        json_auto_t *sample = json_loads(strsep(&rest, "\n"), 0, NULL);
        const double age = now - json_number_in(sample, "time");
        if (age >= 0 && age <= HISTORY_SECONDS) json_array_append(samples, sample);
    }
}

json_t *history_read(failure *why) {
    auto_listing files = {0};
    if (!folder_list(STATUS_FOLDER, "", ENDING, &files, why)) return NULL;
    json_t *workers = json_array();
    for (size_t i = 0; i < files.count; i++) {
        char *name = files.names[i];
        json_auto_t *samples = json_array();
        add_samples(path_of(STATUS_FOLDER "/%s.old", name).text, samples);
        add_samples(path_of(STATUS_FOLDER "/%s", name).text, samples);
        name[strlen(name) - strlen(ENDING)] = '\0';
        const char *dot = strrchr(name, '.');
        if (dot && json_array_size(samples) > 0)
            json_array_append_new(
                workers,
                json_pack("{so sO}", "name",
                          json_printable(
                              label_of("worker %s on %.*s", dot + 1, (int)(dot - name), name).text),
                          "samples", samples));
    }
    return workers;
}
