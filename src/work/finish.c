#include "work/finish.h"

#include "work/queue/failed_jobs.h"
#include "work/status_file.h"

#include <inttypes.h>

static const char FINISH_FILE[] = STATUS_FOLDER "/finish";

static label key_of_run(int64_t started) { return label_of("%" PRId64, started); }

/* A run that was asked before keeps its jobs, which may be between two of its workers just now. */
bool finish_request(listing *jobs, failure *why) {
    json_auto_t *statuses = status_files_read(why), *earlier = json_file_read(FINISH_FILE),
                *runs = json_object();
    if (!statuses) return false;
    EACH_JSON(status, statuses) {
        if (!json_flag_in(status, "alive")) continue;
        const label run = key_of_run(json_integer_value(json_object_get(status, "started")));
        json_t *own = json_object_get(runs, run.text), *before = json_object_get(earlier, run.text);
        if (!own) json_put(runs, run.text, own = before ? json_incref(before) : json_object());
        const json_t *job = json_object_get(status, "job");
        if (!json_is_object(job)) continue;
        json_put(own, json_text_in(status, "line_key"), json_true());
        listing_add(
            jobs,
            label_of("%s %s", json_text_in(job, "test"), modulus_name(number_in(job)).text).text);
    }
    if (json_object_size(runs) == 0)
        return fail(why, "nothing is running in this folder; check --dir");
    return json_file_replace(FINISH_FILE, NULL, runs, why);
}

/* The set of this run's last jobs, or NULL if it has not been asked. */
static const json_t *last_jobs(const work_settings *settings) {
    static json_watch request;
    return json_object_get(json_file_watch(&request, FINISH_FILE),
                           key_of_run(settings->started).text);
}

bool finish_is_asked(const work_settings *settings) { return last_jobs(settings) != NULL; }

bool finish_allows(const work_settings *settings, const assignment *job) {
    const json_t *jobs = last_jobs(settings);
    return !jobs || json_object_get(jobs, assignment_key(job, false).text);
}

bool finish_leaves_no_job(const work_settings *settings) {
    const json_t *jobs = last_jobs(settings);
    return jobs && json_object_size(jobs) == 0;
}

bool waits_for_work(const work_settings *settings) {
    return settings->is_daemon && !finish_is_asked(settings);
}
