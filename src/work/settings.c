#include "work/settings.h"

#include "base/log.h"
#include "base/process.h"

static path worker_file(const work_settings *settings, const char *given, const char *stem) {
    if (given) return path_of("%s", given);
    return settings->autoprimenet ? path_of("%s-%u.txt", stem, settings->worker)
                                  : path_of("%s.txt", stem);
}

path worker_queue_file(const work_settings *settings) {
    return worker_file(settings, settings->queue_file, "worktodo");
}

path worker_results_file(const work_settings *settings) {
    return worker_file(settings, settings->results_file, "results");
}

path job_results_file(const work_settings *settings, const job_kind *kind, modulus m) {
    const bool is_kept_apart = settings->autoprimenet && m.is_plus_one && !kind->seeks_factors;
    return is_kept_apart ? path_of(PLUS_ONE_RESULTS) : worker_results_file(settings);
}

/* The wait for the notify program is short enough for a stop to stay prompt. */
static const double PATIENCE_SECONDS = 1;

static void run(const char *const *arguments) {
    failure why;
    if (arguments[0] && !process_run(arguments, PATIENCE_SECONDS, &why))
        log_note("%s; check the notify setting", why.text);
}

void notify_result(const work_settings *settings, const char *announcement, const char *json) {
    run((const char *[]){settings->notify, "result", announcement, json, NULL});
}

void notify_new_prime(const work_settings *settings, const char *headline, const char *json) {
    run((const char *[]){settings->notify, "prime", headline, json, NULL});
}

void notify_failure(const work_settings *settings, const failure *why) {
    failure shown = *why;
    make_printable(shown.text);
    run((const char *[]){settings->notify, "failure", shown.text, NULL});
}
