#include "daemon/overview.h"

#include "base/clock.h"
#include "daemon/job_folders.h"
#include "daemon/schedule.h"
#include "daemon/served.h"
#include "job/results_file.h"
#include "work/pause.h"
#include "work/status_file.h"

#include <string.h>

enum { RESULT_BYTES = 2 << 10, LONGEST_RESULT_BYTES = 64 << 10 };

/* The last lines of a file, as a ring. Only those are parsed. */
typedef struct {
    char **lines;
    size_t size, count;
} last_lines;

static void keep_line(void *context, const char *text) {
    last_lines *last = context;
    if (!strstr(text, "\"exponent\"")) return; /* another program's remark */
    char **place = &last->lines[last->count++ % last->size];
    free(*place);
    *place = must_have(strdup(text));
}

typedef struct {
    json_t *result;
    size_t place;
} found_result;

typedef struct {
    found_result *items; /* with room for twice the most that are wanted */
    size_t count;
} result_list;

static int by_time(const void *a, const void *b) {
    const found_result *x = a, *y = b;
    const int order =
        strcmp(json_text_in(x->result, "timestamp"), json_text_in(y->result, "timestamp"));
    return order ? order : (x->place > y->place) - (x->place < y->place);
}

static void keep_latest(result_list *list, size_t most) {
    qsort(list->items, list->count, sizeof *list->items, by_time);
    const size_t dropped = list->count - SMALLER(list->count, most);
    for (size_t i = 0; i < dropped; i++) json_decref(list->items[i].result);
    list->count -= dropped;
    for (size_t i = 0; i < list->count; i++)
        list->items[i] = (found_result){list->items[dropped + i].result, i};
}

static bool add_results(const char *file, size_t most, result_list *list, failure *why) {
    uint64_t size = 0;
    if (!results_size(file, &size, why)) return false;
    uint64_t offset = size - SMALLER(size, most * RESULT_BYTES + LONGEST_RESULT_BYTES);
    last_lines last = {allocate(most, sizeof *last.lines), most, 0};
    const bool is_read = results_scan(file, &offset, keep_line, &last, why);
    for (size_t i = last.count - SMALLER(last.count, most); i < last.count; i++) {
        json_t *result = json_loads(last.lines[i % most], 0, NULL);
        if (result) list->items[list->count] = (found_result){result, list->count};
        list->count += result != NULL;
        free(last.lines[i % most]);
    }
    free(last.lines);
    keep_latest(list, most);
    return is_read;
}

static json_t *latest_results(const listing *files, size_t most, failure *why) {
    result_list list = {allocate(2 * most, sizeof *list.items), 0};
    bool is_read = true;
    for (size_t i = 0; is_read && most > 0 && i < files->count; i++)
        is_read = add_results(files->names[i], most, &list, why);
    json_t *latest = is_read ? json_array() : NULL;
    for (size_t i = 0; i < list.count; i++) json_array_append_new(latest, list.items[i].result);
    free(list.items);
    return latest;
}

/* Moves the daemons' own statuses out of the list. */
static const char *take_daemon_state(json_t *statuses, int *worker_count) {
    bool seen = false, alive = false;
    for (size_t i = json_array_size(statuses); i-- > 0;) {
        const json_t *status = json_array_get(statuses, i);
        if (json_number_in(status, "worker") >= 0) continue;
        seen = true;
        alive = alive || json_flag_in(status, "alive");
        *worker_count = LARGER(*worker_count, (int)json_number_in(status, "workers"));
        json_array_remove(statuses, i);
    }
    return alive ? "running" : seen ? "dead" : "none";
}

static json_t *paused_workers(int worker_count) {
    json_t *paused = json_array();
    for (int i = 0;
         i < (worker_is_paused(ALL_WORKERS) ? SMALLER(worker_count, MOST_WORKERS) : MOST_WORKERS);
         i++) {
        if (worker_is_paused(i)) json_array_append_new(paused, json_integer(i));
    }
    return paused;
}

static json_t *disk_use(failure *why) {
    uint64_t jobs = 0;
    disk_space space;
    if (!job_folders_bytes(&jobs, why) || !folder_space(".", &space, why)) return NULL;
    return json_pack("{sI sI sI}", "job_bytes", (json_int_t)jobs, "proof_bytes",
                     (json_int_t)folder_bytes(PROOF_FOLDER), "free_bytes",
                     (json_int_t)space.free_bytes);
}

/* Packing takes over every part, and fails if one is missing. */
json_t *overview_gather(const work_settings *settings, size_t results, failure *why) {
    auto_served_files files = {0};
    json_t *workers = served_files_find(settings, &files, why) ? status_files_read(why) : NULL;
    if (!workers) return NULL;
    int worker_count = 1;
    const char *daemon = take_daemon_state(workers, &worker_count);
    json_t *set_aside = json_array(),
           *queue = schedule_of_queues(&files.queues, workers, set_aside, why);
    json_t *disk = queue ? disk_use(why) : NULL,
           *latest = disk ? latest_results(&files.results, results, why) : NULL;
    return json_pack("{sI ss so so so so so so}", "time", (json_int_t)clock_calendar_seconds(),
                     "daemon", daemon, "workers", workers, "paused", paused_workers(worker_count),
                     "queue", queue, "set_aside", set_aside, "disk", disk, "results", latest);
}
