#include "cli/commands.h"

#include "base/log.h"
#include "base/process.h"
#include "base/stop.h"
#include "cli/working.h"
#include "daemon/reload.h"
#include "daemon/served.h"
#include "daemon/supervisor.h"
#include "engine/setup/setup.h"
#include "opencl/device_list.h"
#include "work/job.h"
#include "work/pause.h"
#include "work/primenet.h"
#include "work/status_file.h"
#include "work/worker.h"

#include <strings.h>

static const char QUEUE_LOG[] = "cllucas.log";

static bool serve_queue(invocation *run, const char *device, failure *why) {
    run->work.run.engine.preferences.device = *device ? device : NULL;
    if (!begin_work(run, (int)run->work.worker, QUEUE_LOG, why)) return false;
    if (!run->work.is_supervised) primenet_note_unserved_queues(&run->work, 1);
    const bool succeeded = worker_serve_queue(&run->work, why);
    end_work(succeeded ? NULL : why);
    return succeeded;
}

static bool serve_as_worker(invocation *run, failure *why) {
    char *device = NULL;
    run->work.worker = (uint32_t)strtoul(run->chosen.as_worker, &device, 10);
    run->work.run.points.workers = *device == '/' ? (uint32_t)strtoul(device + 1, &device, 10) : 1;
    run->work.is_supervised = true;
    if (*device != ':') return fail_input(why, "only cllucas itself can start a worker");
    log_share_terminal();
    return process_become_worker(why) && serve_queue(run, device + 1, why);
}

/* Falling back on the CPU would go unnoticed for weeks. */
static bool check_gpu_is_usable(const invocation *run, failure *why) {
    const char *names = run->chosen.devices;
    if (!run->work.is_daemon || run->work.run.engine.preferences.kind == ENGINE_GMP ||
        (names && strcasecmp(names, "all") != 0) || !devices_lack_nvidia_uvm())
        return true;
    auto_device_list found = {0};
    if (!devices_find(&found, why)) return false;
    const char *advice = devices_missing_driver_advice(&found);
    return !advice || fail(why, "%s; or to use the CPU, name it with -d", advice);
}

/* The queue itself need not be there yet, but its lock and its new copies go beside it. */
static bool check_queue_path(const work_settings *settings, failure *why) {
    const path file = worker_queue_file(settings);
    return (folder_check_writable(path_folder(file.text).text, why) &&
            (!file_exists(file.text) || file_size(file.text, &(uint64_t){0}, why))) ||
           fail(why, "cannot serve %s: %s; check --work-file", file.text, why->text);
}

static bool find_workers(const invocation *run, listing *devices, failure *why) {
    return pause_check_programs(run->chosen.pause_while, why) &&
           job_check_paths(&run->work, worker_results_file(&run->work).text, why) &&
           check_queue_path(&run->work, why) && check_gpu_is_usable(run, why) &&
           invocation_devices(run, devices, why);
}

static const char *log_of(const invocation *run) {
    return run->chosen.log_file ? run->chosen.log_file : QUEUE_LOG;
}

typedef struct {
    const invocation *old;
    label token; /* of a request that has been accepted, or empty */
    invocation fresh;
    listing devices;
} reloading;

/* At a start, a setting that suits no job fails the first one in plain sight. After a reload nobody
 * would be looking, so they are checked beforehand. */
static bool suits_jobs(const invocation *run, failure *why) {
    const char *points = run->chosen.proof_folder;
    return engine_preferences_check(&run->work.run.engine.preferences, why) &&
           file_check_writable(log_of(run), why) &&
           (!points || (folder_create(points, why) && folder_check_writable(points, why)));
}

static void refuse(reloading *r, const failure *why, bool is_unsaved) {
    choices_free(&r->fresh.chosen);
    listing_free(&r->devices);
    log_note("keeping the old settings: %s", why->text);
    reload_answer(r->token, why, is_unsaved);
    r->token.text[0] = '\0';
}

static void drop_new_settings(void *context, const failure *why) { refuse(context, why, true); }

static bool has_new_settings(void *context) {
    reloading *r = context;
    label token;
    failure why;
    if (!reload_is_requested(&token)) return false;
    *r = (reloading){.old = r->old, .token = token};
    if (invocation_read_again(r->old, &r->fresh, &why) && suits_jobs(&r->fresh, &why) &&
        find_workers(&r->fresh, &r->devices, &why))
        return true;
    refuse(r, &why, false);
    return false;
}

static bool run_workers(const invocation *run, listing devices, reloading *r, failure *why) {
    log_detail("cllucas v" CLLUCAS_VERSION " starts %zu worker%s", devices.count,
               devices.count == 1 ? "" : "s");
    worker_setup setup = {invocation_as_arguments(run),
                          devices,
                          (uint32_t)run->chosen.hang_seconds,
                          has_new_settings,
                          drop_new_settings,
                          r};
    const bool succeeded = supervisor_run(&setup, &run->work, why);
    listing_free(&setup.arguments);
    return succeeded;
}

static bool supervise(invocation *run, listing *devices, failure *why) {
    status_file_say("workers", json_integer((json_int_t)devices->count));
    if (!begin_work(run, -1, QUEUE_LOG, why)) return false;
    reloading r = {.old = run};
    bool succeeded = run_workers(run, *devices, &r, why);
    while (r.token.text[0]) {
        choices_free(&run->chosen);
        listing_free(devices);
        *run = r.fresh;
        *devices = r.devices;
        if (!log_open_file(log_of(run), "daemon", false, why)) log_note("%s", why->text);
        log_note("going on with the new settings");
        served_publish(&run->work, true);
        pause_while_programs_run(run->chosen.pause_while);
        invocation_mind_time_limit(run);
        status_file_say("workers", json_integer((json_int_t)devices->count));
        reload_answer(r.token, NULL, false);
        r.token.text[0] = '\0';
        succeeded = stop_requested() || run_workers(run, *devices, &r, why);
    }
    end_work(NULL);
    publish_status(&run->work);
    return succeeded;
}

bool command_queue(invocation *run, failure *why) {
    if (run->chosen.as_worker) return serve_as_worker(run, why);
    const path file = worker_queue_file(&run->work);
    if (!run->work.is_daemon && !queue_file_version(file.text)) {
        primenet_note_unserved_queues(&run->work, MOST_WORKERS);
        return fail_input(why,
                          "there is no queue %s; give an exponent with -e, or see cllucas --help",
                          file.text);
    }
    auto_listing devices = {0};
    if (!find_workers(run, &devices, why)) return false;
    if (!run->chosen.restarted) failed_jobs_forget_earlier_runs();
    return devices.count == 1 && !run->work.is_daemon ? serve_queue(run, devices.names[0], why)
                                                      : supervise(run, &devices, why);
}
