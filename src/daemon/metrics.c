#include "daemon/metrics.h"

#include "daemon/overview.h"

#include <string.h>

typedef struct {
    const char *part, *key; /* where the overview has it */
    const char *name, *help;
} gauge;

static const gauge OF_THE_FOLDER[] = {
    {"queue", "jobs", "queue_jobs", "Jobs in the queues, with the running ones."},
    {"queue", "unusable_lines", "queue_unusable_lines", "Lines that cannot run."},
    {"queue", "drain_seconds", "queue_remaining_seconds", "Until the queues are empty."},
    {"disk", "job_bytes", "disk_job_bytes", "Checkpoints and proof points."},
    {"disk", "proof_bytes", "disk_proof_bytes", "Finished proofs."},
    {"disk", "free_bytes", "disk_free_bytes", "Free space in the working folder."}};

static const gauge OF_EACH_JOB[] = {
    {"job", "exponent", "job_exponent", "The exponent of the worker's job."},
    {"job", "iteration", "job_iteration", "How far the job has got."},
    {"job", "last_iteration", "job_last_iteration", "Where the job ends."},
    {"job", "iteration_seconds", "job_iteration_seconds", "The time of one iteration."},
    {"job", "eta_seconds", "job_remaining_seconds", "Until the job ends."},
    {"job", "errors", "job_errors", "Hardware errors in the job so far."},
    {"job", "roundoff", "job_roundoff", "The latest round-off error."},
    {"job", "joules", "job_energy_joules", "What the card has used for the job."},
    {"job", "celsius", "card_temperature_celsius", "The temperature of the worker's card."},
    {"job", "watts", "card_power_watts", "The power of the worker's card."}};

static void write_heading(text_builder *out, const char *name, const char *help) {
    text_add(out, "# HELP cllucas_%s %s\n# TYPE cllucas_%s gauge\n", name, help, name);
}

static void write_single(text_builder *out, const char *name, const char *help, double value) {
    write_heading(out, name, help);
    text_add(out, "cllucas_%s %.15g\n", name, value);
}

static void write_of_worker(text_builder *out, const char *name, const json_t *worker,
                            double value) {
    text_add(out, "cllucas_%s{worker=\"%.0f\",host=\"", name, json_number_in(worker, "worker"));
    for (const char *c = json_text_in(worker, "host"); *c; c++) {
        if (strchr("\\\"\n", *c)) text_add(out, "\\");
        text_add(out, "%c", (char)(*c == '\n' ? 'n' : *c));
    }
    text_add(out, "\"} %.15g\n", value);
}

/* Two programs on one host may each have a worker 0, and a series must come only once. */
static json_t *distinct_workers(const json_t *overview) {
    json_t *distinct = json_object();
    EACH_JSON(worker, json_object_get(overview, "workers")) {
        const label key =
            label_of("%.0f %s", json_number_in(worker, "worker"), json_text_in(worker, "host"));
        if (!json_is_true(json_object_get(json_object_get(distinct, key.text), "alive")))
            json_object_set_nocheck(distinct, key.text, worker);
    }
    return distinct;
}

static void write_workers(text_builder *out, const json_t *overview) {
    json_auto_t *workers = distinct_workers(overview);
    json_t *worker = NULL;
    const char *key = NULL;
    write_heading(out, "worker_alive", "Whether the worker's process lives.");
    json_object_foreach(workers, key, worker)
        write_of_worker(out, "worker_alive", worker, json_flag_in(worker, "alive"));
    for (const gauge *g = OF_EACH_JOB; g < OF_EACH_JOB + COUNT_OF(OF_EACH_JOB); g++) {
        write_heading(out, g->name, g->help);
        json_object_foreach(workers, key, worker) {
            const json_t *value = json_object_get(json_object_get(worker, g->part), g->key);
            if (json_is_number(value) && json_flag_in(worker, "alive"))
                write_of_worker(out, g->name, worker, json_number_value(value));
        }
    }
}

char *status_metrics(const work_settings *settings, failure *why) {
    json_auto_t *overview = overview_gather(settings, 0, why);
    if (!overview) return NULL;
    text_builder *out = &(text_builder){0};
    write_single(out, "status_timestamp_seconds", "When these figures were gathered.",
                 json_number_in(overview, "time"));
    write_single(out, "daemon_running", "Whether a daemon is running.",
                 strcmp(json_text_in(overview, "daemon"), "running") == 0);
    write_single(out, "workers_paused", "Workers that are paused.",
                 (double)json_array_size(json_object_get(overview, "paused")));
    write_single(out, "new_primes", "Results that show a Mersenne prime that was not known.",
                 (double)json_array_size(json_object_get(overview, "new_primes")));
    write_single(out, "jobs_set_aside", "Jobs that keep failing.",
                 (double)json_array_size(json_object_get(overview, "set_aside")));
    for (const gauge *g = OF_THE_FOLDER; g < OF_THE_FOLDER + COUNT_OF(OF_THE_FOLDER); g++) {
        const json_t *value = json_object_get(json_object_get(overview, g->part), g->key);
        if (json_is_number(value)) write_single(out, g->name, g->help, json_number_value(value));
    }
    write_workers(out, overview);
    return text_end(out);
}
