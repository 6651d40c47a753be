#include "daemon/overview.h"

#include "base/clock.h"
#include "daemon/job_folders.h"
#include "daemon/schedule.h"
#include "daemon/served.h"
#include "job/results_file.h"
#include "work/new_prime.h"
#include "work/pause.h"
#include "work/status_file.h"

#include <math.h>
#include <string.h>

enum { RESULT_BYTES = 2 << 10, LONGEST_RESULT_BYTES = 64 << 10 };

static void keep_line(void *lines, const char *text) {
    /* A line that names no number is only a remark. */
    if (strstr(text, "\"exponent\"") || strstr(text, "\"n\"")) listing_add(lines, text);
}

/* Only the last `most` lines of the file are parsed. */
static bool add_results(const char *file, size_t most, json_t *results, failure *why) {
    auto_listing lines = {0};
    uint64_t size = 0;
    if (!results_size(file, &size, why)) return false;
    uint64_t offset = size - SMALLER(size, most * RESULT_BYTES + LONGEST_RESULT_BYTES);
    if (!results_scan(file, &offset, keep_line, &lines, why)) return false;
    for (size_t i = lines.count - SMALLER(lines.count, most); i < lines.count; i++)
        json_array_append_new(results, json_loads(lines.names[i], 0, NULL));
    return true;
}

typedef struct {
    const char *time;
    size_t place; /* in the list, which keeps those of one second in order */
} sort_key;

static int by_time(const void *a, const void *b) {
    const sort_key *x = a, *y = b;
    const int order = strcmp(x->time, y->time);
    return order ? order : (x->place > y->place) - (x->place < y->place);
}

static json_t *keep_latest(const json_t *results, size_t most) {
    const size_t count = json_array_size(results);
    auto_free sort_key *keys = allocate(count, sizeof *keys);
    EACH_JSON(result, results)
        keys[result_index] = (sort_key){json_text_in(result, "timestamp"), result_index};
    qsort(keys, count, sizeof *keys, by_time);
    json_t *latest = json_array();
    for (size_t i = count - SMALLER(count, most); i < count; i++)
        json_array_append(latest, json_array_get(results, keys[i].place));
    return latest;
}

static json_t *latest_results(const listing *files, size_t most, failure *why) {
    json_t *latest = json_array();
    for (size_t i = 0; most > 0 && i < files->count; i++) {
        json_auto_t *more = latest;
        if (!add_results(files->names[i], most, more, why)) return NULL;
        latest = keep_latest(more, most);
    }
    return latest;
}

static void keep_new_prime(void *primes, const char *text) {
    if (!strstr(text, "\"P\"")) return; /* which spares parsing nearly every line */
    json_auto_t *result = json_loads(text, 0, NULL);
    if (result_is_new_prime(result)) json_array_append(primes, result);
}

/* A find stays on show, however many results follow it. */
static json_t *new_primes(const listing *files, failure *why) {
    json_auto_t *primes = json_array();
    for (size_t i = 0; i < files->count; i++) {
        if (!results_scan(files->names[i], &(uint64_t){0}, keep_new_prime, primes, why))
            return NULL;
    }
    return json_incref(primes);
}

/* Only a process that has the setting knows which programs it pauses for. */
static json_t *pausing_program(const json_t *statuses) {
    EACH_JSON(status, statuses) {
        if (json_flag_in(status, "alive") && *json_text_in(status, "paused_by"))
            return json_string(json_text_in(status, "paused_by"));
    }
    return json_null();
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

/* Adds to both lists in step. */
static void list_paused(int worker_count, bool has_program, json_t *paused, json_t *ends) {
    const int present = SMALLER(worker_count, MOST_WORKERS);
    for (int i = 0; i < (pause_end(ALL_WORKERS) > 0 ? present : MOST_WORKERS); i++) {
        const double end = pause_end(i);
        if (end == 0 && !(has_program && i < present)) continue;
        json_array_append_new(paused, json_integer(i));
        json_array_append_new(ends, end > 0 && isfinite(end) ? json_integer((json_int_t)end)
                                                             : json_null());
    }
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
    json_t *program = pausing_program(workers), *paused = json_array(), *ends = json_array();
    const char *daemon = take_daemon_state(workers, &worker_count);
    list_paused(worker_count, json_is_string(program), paused, ends);
    json_t *set_aside = json_array(),
           *queue = schedule_of_queues(&files.queues, workers, set_aside, why);
    json_t *disk = queue ? disk_use(why) : NULL,
           *latest = disk ? latest_results(&files.results, results, why) : NULL;
    return json_pack("{sI ss so so so so so so so so so}", "time",
                     (json_int_t)clock_calendar_seconds(), "daemon", daemon, "workers", workers,
                     "paused", paused, "paused_until", ends, "paused_by", program, "queue", queue,
                     "set_aside", set_aside, "disk", disk, "results", latest, "new_primes",
                     latest ? new_primes(&files.results, why) : NULL);
}
