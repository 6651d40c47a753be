#include "work/status_file.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/json_file.h"
#include "base/log.h"
#include "mersenne/exponent.h"
#include "opencl/sensors.h"
#include "work/history.h"
#include "work/queue/failed_jobs.h"

#include <math.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

static double joules, counted_until;

path energy_file(const claim *c) { return claim_file(c, ".energy.json"); }

void energy_begin(const claim *c) {
    json_auto_t *saved = json_file_read(energy_file(c).text);
    joules = json_number_in(saved, "joules");
    counted_until = clock_seconds();
}

/* Counts the time since the last call at this power. Returns the joules so far, or NAN. */
static double energy_add(double watts) {
    const double now = clock_seconds();
    if (!isnan(watts)) joules += watts * (now - counted_until);
    counted_until = now;
    return joules > 0 ? joules : NAN;
}

void energy_save(const claim *c) {
    if (joules <= 0) return;
    json_auto_t *saved = json_pack("{sf}", "joules", joules);
    json_file_write(energy_file(c).text, saved, &(failure){0});
}

static const char FOLDER[] = STATUS_FOLDER;
static const double FIRST_WRITE_SECONDS = 0.25, SLOWEST_WRITE_SECONDS = 5;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct {
    bool joined, complained;
    int worker;
    path status;
    file_lock lock;
    modulus modulus; /* of the job on the status, if any */
    const char *name, *activity;
    double interval, next_write;
    double sample_seconds, next_sample; /* for the history */
    json_t *details;
} own;

static path lock_of(const char *status) { return path_of("%s.lock", status); }

static void complain(const failure *why) {
    if (!own.complained) log_note("--status will be out of date: %s", why->text);
    own.complained = true;
}

/* Takes over `job`. */
static void write_status(json_t *job) {
    const label host = host_name();
    json_auto_t *status =
        json_pack("{si si ss sI so}", "worker", own.worker, "process", host_process_id(), "host",
                  host.text, "time", (json_int_t)time(NULL), "job", job);
    json_object_update(status, own.details);
    auto_free char *text = json_dumps(status, JSON_COMPACT);
    failure why = {.text = "a name is not UTF-8"};
    pthread_mutex_lock(&mutex);
    if (own.joined && lock_is_ours(&own.lock) &&
        (!text || !file_replace_unsynced(own.status.text, view_of(text), &why)))
        complain(&why);
    pthread_mutex_unlock(&mutex);
}

/* A process may have died with only its lock made. */
static bool clear_dead_files(const char *ending, failure *why) {
    auto_listing files = {0};
    bool cleared = folder_list(FOLDER, "", ending, &files, why);
    for (size_t i = 0; cleared && i < files.count; i++) {
        const int stem = (int)(strlen(files.names[i]) - strlen(ending));
        const path status = path_of("%s/%.*s.json", FOLDER, stem, files.names[i]);
        auto_lock lock = {0};
        if (lock_try(&lock, lock_of(status.text).text, why) == LOCK_TAKEN)
            cleared = file_remove(status.text, why);
    }
    return cleared;
}

void status_file_say(const char *key, json_t *value) {
    if (!own.details) own.details = json_object();
    json_put(own.details, key, value);
    if (own.joined) write_status(json_null());
}

void status_file_say_trouble(const char *key, const failure *why) {
    if (why) {
        status_file_say(key, json_printable(why->text));
    } else if (json_object_del(own.details, key) == 0) {
        write_status(json_null());
    }
}

void status_file_say_pausing_program(const char *name) {
    if (strcmp(name, json_text_in(own.details, "paused_by")) != 0)
        status_file_say("paused_by", json_printable(name));
}

void status_file_open(int worker, double sample_seconds) {
    failure why;
    /* The statuses of the dead have served once someone starts work again. */
    lock_outcome outcome = clear_dead_files(".json", &why) && clear_dead_files(".json.lock", &why)
                               ? LOCK_BUSY
                               : LOCK_FAILED;
    for (unsigned number = 0; outcome == LOCK_BUSY; number++) {
        own.status = path_of("%s/%u.json", FOLDER, number);
        outcome = folder_create(FOLDER, &why)
                      ? lock_try(&own.lock, lock_of(own.status.text).text, &why)
                      : LOCK_FAILED;
    }
    own.worker = worker;
    own.sample_seconds = sample_seconds;
    own.next_sample = clock_seconds() + sample_seconds;
    own.joined = outcome == LOCK_TAKEN;
    if (!own.joined) complain(&why);
    write_status(json_null());
}

static void leave(bool removes_status) {
    failure why;
    pthread_mutex_lock(&mutex);
    if (own.joined && removes_status && lock_is_ours(&own.lock) &&
        !file_remove(own.status.text, &why))
        complain(&why);
    lock_release(&own.lock);
    own.joined = false;
    pthread_mutex_unlock(&mutex);
}

void status_file_close(void) { leave(true); }

void status_file_abandon(const failure *why) {
    status_file_say_trouble(STATUS_FAILURE, why);
    leave(false);
}

void status_file_move(void) {
    status_file_close();
    status_file_open(own.worker, own.sample_seconds);
}

void status_file_say_line(const char *key) {
    if (!own.details) own.details = json_object();
    json_put_text(own.details, "line_key", key);
}

void status_file_say_idle(void) {
    if (own.modulus.exponent) write_status(json_null());
    own.modulus = (modulus){0};
}

static json_t *describe_job(const progress *now) {
    const card_reading card = sensors_read(now->pci_address);
    json_t *job = json_pack(
        "{ss sI sI sI ss? ss? sf sf sf sI ss? so so so so}", "test", now->name, "iteration",
        (json_int_t)now->iteration, "last_iteration", (json_int_t)now->last_iteration, "length",
        (json_int_t)now->length, "device", now->device, "plan", now->plan, "iteration_seconds",
        now->iteration_seconds, "iteration_squarings",
        now->iteration_squarings > 0 ? now->iteration_squarings : 1, "eta_seconds",
        progress_seconds_left(now), "errors", (json_int_t)history_error_count(&now->history),
        "activity", now->activity ? now->activity : now->background_check, "roundoff",
        now->roundoff > 0 ? json_measurement(now->roundoff) : json_null(), "celsius",
        json_measurement(card.celsius), "watts", json_measurement(card.watts), "joules",
        json_measurement(energy_add(card.watts)));
    if (job) number_put(job, now->modulus);
    if (job && now->unit) {
        json_put_text(job, "unit", now->unit);
        json_put(job, "under_way", json_measurement(now->under_way));
        json_put_text(job, "remark", now->remark);
    }
    return job;
}

void status_file_say_progress(const progress *now) {
    const bool is_new = !modulus_equals(now->modulus, own.modulus) || now->name != own.name;
    if (!is_new && now->activity == own.activity && clock_seconds() < own.next_write) return;
    own.name = now->name;
    own.activity = now->activity;
    own.modulus = now->modulus;
    own.interval = is_new || !now->device ? FIRST_WRITE_SECONDS
                                          : SMALLER(1.25 * own.interval, SLOWEST_WRITE_SECONDS);
    own.next_write = clock_seconds() + own.interval;
    json_t *job = describe_job(now);
    if (job && now->device && clock_seconds() >= own.next_sample) {
        failure why;
        own.next_sample = clock_seconds() + own.sample_seconds;
        if (!history_record(own.worker, job, &why)) complain(&why);
    }
    write_status(job);
}

json_t *status_files_read(failure *why) {
    auto_listing names = {0};
    if (!folder_list(FOLDER, "", ".json", &names, why)) return NULL;
    json_t *statuses = must_have(json_array());
    for (size_t i = 0; i < names.count; i++) {
        const path file = path_of("%s/%s", FOLDER, names.names[i]);
        json_t *status = json_file_load(file.text, &(failure){0});
        if (!status) continue; /* just removed, or lost in a power cut */
        const json_int_t age = time(NULL) - json_integer_value(json_object_get(status, "time"));
        json_put(status, "alive", json_boolean(lock_is_held(lock_of(file.text).text)));
        json_put(status, "age_seconds", json_integer(age));
        json_array_append_new(statuses, status);
    }
    return statuses;
}
