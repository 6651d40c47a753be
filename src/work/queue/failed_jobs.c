#include "work/queue/failed_jobs.h"

#include "base/clock.h"
#include "base/host.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char ENDING[] = ".failed";
static const double FIRST_WAIT_SECONDS = 10, LONGEST_WAIT_SECONDS = 3600;

void failed_jobs_forget_earlier_runs(void) {
    const label start = label_of("%s.", host_name().text);
    auto_listing files = {0};
    failure ignored; /* they would only be shown for longer */
    folder_list(STATUS_FOLDER, start.text, ENDING, &files, &ignored);
    for (size_t i = 0; i < files.count; i++) {
        const int owner = (int)strtol(files.names[i] + strlen(start.text), NULL, 10);
        if (owner > 0 && (owner == host_process_id() || !host_has_process(owner)))
            file_remove(path_of(STATUS_FOLDER "/%s", files.names[i]).text, &ignored);
    }
}

void failed_jobs_open(failed_jobs *failed, int owner, uint32_t worker) {
    failed->file = path_of(STATUS_FOLDER "/%s.%d.%u%s", host_name().text, owner, worker, ENDING);
    failed->jobs = json_file_read(failed->file.text);
}

void failed_jobs_close(failed_jobs *failed) { json_decref(failed->jobs); }

/* A disk that fails here fails for the status too, which says so. The list lives on in memory. */
static void save(failed_jobs *failed) {
    failure ignored;
    failed->is_saved = json_file_write(failed->file.text, failed->jobs, &ignored);
}

static json_t *entry_of(const failed_jobs *failed, const assignment *job) {
    if (json_object_size(failed->jobs) == 0) return NULL;
    return json_object_get(failed->jobs, assignment_key(job, false).text);
}

static void set_number(json_t *entry, const char *key, double value) {
    json_put(entry, key, json_integer((json_int_t)value));
}

static label start_file_version(const assignment *job) {
    const job_kind *kind = job->kind;
    return label_of("%" PRIx64,
                    kind->input_file ? file_version(kind->input_file(job->modulus).text) : 0);
}

void failed_jobs_begin_try(failed_jobs *failed, const assignment *job) {
    json_t *entry = entry_of(failed, job);
    if (!entry) {
        entry = json_pack("{ss}", "test", job->kind->name);
        number_put(entry, job->modulus);
        json_put(failed->jobs, assignment_key(job, false).text, entry);
    }
    set_number(entry, "failures", json_number_in(entry, "failures") + 1);
    set_number(entry, "retry_time", 0);
    json_put(entry, "cause", json_string("its worker crashed, hung or was killed"));
    json_put(entry, "refused", json_false());
    json_put(entry, "start_file", json_string(start_file_version(job).text));
    save(failed);
}

void failed_jobs_forget(failed_jobs *failed, const assignment *job) {
    json_object_del(failed->jobs, assignment_key(job, false).text);
    save(failed);
}

void failed_jobs_note_progress(failed_jobs *failed, const assignment *job, uint32_t iteration) {
    json_t *entry = entry_of(failed, job);
    if (!entry || iteration <= json_number_in(entry, "iteration")) return;
    set_number(entry, "iteration", iteration);
    if (json_number_in(entry, "failures") == 1) return;
    set_number(entry, "failures", 1);
    json_object_del(entry, "cause_given");
    save(failed);
}

/* How often it has failed since it was first set aside; negative until then. */
static double later_failures(const json_t *entry) {
    return json_number_in(entry, "failures") - (json_flag_in(entry, "refused") ? 1 : MOST_TRIES);
}

bool failed_jobs_record(failed_jobs *failed, const assignment *job, const failure *why) {
    json_t *entry = entry_of(failed, job);
    json_put(entry, "cause", json_printable(why->text));
    json_put(entry, "refused", json_boolean(is_refusal(why->blame)));
    save(failed);
    return later_failures(entry) >= 0;
}

const char *failed_jobs_cause(failed_jobs *failed, const assignment *job, bool *is_news) {
    json_t *entry = entry_of(failed, job);
    *is_news = false;
    if (!entry || later_failures(entry) < 0 ||
        strcmp(json_text_in(entry, "start_file"), start_file_version(job).text) != 0)
        return NULL;
    const char *cause = json_text_in(entry, "cause");
    if (json_number_in(entry, "retry_time") == 0) {
        *is_news = strcmp(cause, json_text_in(entry, "cause_given")) != 0;
        json_put(entry, "cause_given", json_string(cause));
        const double wait = FIRST_WAIT_SECONDS * exp2(later_failures(entry));
        set_number(entry, "retry_time",
                   clock_calendar_seconds() + fmin(wait, LONGEST_WAIT_SECONDS));
        save(failed);
    }
    return clock_calendar_seconds() < json_number_in(entry, "retry_time") ? cause : NULL;
}

size_t failed_jobs_count(const failed_jobs *failed) {
    size_t count = 0;
    const char *key = NULL;
    json_t *entry = NULL;
    json_object_foreach(failed->jobs, key, entry) {
        count += json_is_false(json_object_get(entry, "refused")) && later_failures(entry) >= 0;
    }
    return count;
}

json_t *failed_jobs_read_all(failure *why) {
    auto_listing files = {0};
    if (!folder_list(STATUS_FOLDER, "", ENDING, &files, why)) return NULL;
    json_t *all = json_object(), *entry = NULL;
    for (size_t i = 0; i < files.count; i++) {
        json_auto_t *jobs = json_file_read(path_of(STATUS_FOLDER "/%s", files.names[i]).text);
        const char *key = NULL;
        json_object_foreach(jobs, key, entry) {
            if (json_number_in(entry, "retry_time") == 0) continue;
            json_put(all, key,
                     json_pack("{ss ss sI sI}", "test", json_text_in(entry, "test"), "cause",
                               json_text_in(entry, "cause"), "failures",
                               (json_int_t)json_number_in(entry, "failures"), "retry_time",
                               (json_int_t)json_number_in(entry, "retry_time")));
            number_put(json_object_get(all, key), number_in(entry));
        }
    }
    return all;
}
