#include "cli/working.h"

#include "base/log.h"
#include "base/process.h"
#include "base/stop.h"
#include "daemon/served.h"
#include "work/pause.h"
#include "work/status_file.h"
#include "work/worker.h"

#include <math.h>

static const invocation *in_use;

/* Made beforehand, since there may be no memory then. */
static listing restart_arguments;
static const char *const *restart_line;

/* Whoever asked for a pause or a reload must learn that this process did not end well. */
void end_work(const failure *why) {
    const work_settings *settings = &in_use->work;
    if (why && ((settings->is_supervised && stop_requested()) ||
                worker_is_paused((int)settings->worker))) {
        status_file_abandon(why);
    } else {
        status_file_close();
    }
    if (why) notify_failure(&in_use->work, why);
}

/* A queue with no supervisor goes on in a new process after running out of memory. */
static void end_suddenly(const failure *why) {
    const bool is_counted = why && worker_blame_job(why);
    end_work(why);
    if (!is_counted || why->blame == BLAME_DEVICE || in_use->work.is_supervised || stop_requested())
        return;
    process_restart(restart_line);
}

bool begin_work(const invocation *run, int worker, const char *default_log, failure *why) {
    const char *log = run->chosen.log_file ? run->chosen.log_file : default_log;
    const label speaker = worker < 0 ? label_of("daemon") : label_of("worker %d", worker);
    if (log && !log_open_file(log, speaker.text, run->chosen.as_worker != NULL, why)) return false;
    in_use = run;
    stop_set_exit_handler(end_suddenly);
    restart_arguments = invocation_as_arguments(run);
    listing_add(&restart_arguments, "--restarted");
    restart_line = listing_as_arguments(&restart_arguments);

    served_publish(&run->work, !run->chosen.exponent);
    if (run->work.is_supervised) status_file_say("supervisor", json_integer(process_parent_id()));
    if (run->chosen.exponent) {
        if (pause_end(0) > 0)
            log_note("this folder is paused, but a test begun during a pause runs all the same");
        status_file_say("ignored_pause", json_string(pause_ignore_present().text));
    }
    pause_while_programs_run(run->chosen.pause_while);
    /* A single command keeps no history, and so leaves nothing but its result. */
    status_file_open(worker, run->chosen.exponent ? INFINITY : run->work.status_seconds);
    return true;
}
