/* The commands that steer a running queue: --pause, --resume, --finish and --reload. */
#include "cli/commands.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/stop.h"
#include "daemon/census.h"
#include "daemon/reload.h"
#include "work/finish.h"
#include "work/pause.h"

#include <math.h>

static const double PATIENCE_SECONDS = 60, POLL_SECONDS = 0.05;

static bool read_worker(const invocation *run, const char *value, int *worker, failure *why) {
    const size_t most = *value ? 0 : 1;
    if (run->rest.count > most)
        return fail_input(why, "'%.40s' is one argument too many; name one worker",
                          run->rest.words[most]);
    const char *word = run->rest.count ? run->rest.words[0] : value;
    uint64_t number = 0;
    census found = {.worker = ALL_WORKERS};
    *worker = ALL_WORKERS;
    if (!*word) return true;
    census_take(&found, why); /* only its count matters here */
    census_free(&found);
    if (!parse_whole(word, &number) || number >= (found.workers ? found.workers : MOST_WORKERS))
        return fail_input(why, "there is no worker '%.40s'; --status shows their numbers, from 0",
                          word);
    *worker = (int)number;
    return true;
}

static label name_of(int worker) {
    return worker == ALL_WORKERS ? label_of("Every worker") : label_of("Worker %d", worker);
}

static bool await_release(census *asked, failure *why) {
    for (const double start = clock_seconds();;) {
        if (!census_take(asked, why)) return fail_again(why, "the pause is set, but %s", why->text);
        if (asked->holding == 0) return true;
        if (pause_end(asked->worker) == 0)
            return fail(why, "the pause ended before every worker had stopped");
        if (clock_seconds() - start > PATIENCE_SECONDS || !stop_sleep(POLL_SECONDS))
            return fail(why, "the pause is set, but a worker has not stopped yet; see --status");
    }
}

bool command_pause(invocation *run, failure *why) {
    census asked = {0};
    double seconds = INFINITY;
    if (!read_worker(run, run->chosen.pause, &asked.worker, why) ||
        !option_duration("--for", run->chosen.pause_for, &seconds, why))
        return false;
    census_take(&asked, why); /* any trouble shows again in the next */
    const bool is_set = pause_set(asked.worker, clock_calendar_seconds() + seconds, why);
    const label state = pause_text(asked.worker);
    const bool is_free = is_set && await_release(&asked, why);
    const bool was_busy = json_object_size(asked.busy) > 0;
    census_free(&asked);
    if (is_free)
        log_output("%s is %s; %s", name_of(asked.worker).text, state.text,
                   was_busy        ? "its work is saved, and its card is free"
                   : asked.workers ? "it had no job running, and its card is free"
                                   : "nothing was running in this folder");
    return is_free;
}

bool command_resume(invocation *run, failure *why) {
    int worker = 0;
    if (!read_worker(run, run->chosen.resume, &worker, why) || !pause_set(worker, 0, why))
        return false;
    log_output("%s may go on", name_of(worker).text);
    return true;
}

bool command_finish(invocation *run, failure *why) {
    (void)run;
    auto_listing jobs = {0};
    if (!finish_request(&jobs, why)) return false;
    log_output("No more jobs will be taken; cllucas exits %s",
               jobs.count ? "once these have ended:" : "now, since none is running");
    for (size_t i = 0; i < jobs.count; i++) log_output("  %s", jobs.names[i]);
    return true;
}

bool command_reload(invocation *run, failure *why) {
    (void)run;
    if (!reload_request(why)) return false;
    log_output("The daemon has taken its new settings");
    return true;
}
