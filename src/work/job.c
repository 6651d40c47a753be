#include "work/job.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/log.h"
#include "base/stop.h"
#include "engine/setup/setup.h"
#include "work/delivery.h"
#include "work/job_files.h"
#include "work/pause.h"
#include "work/primenet.h"
#include "work/prior_job.h"
#include "work/status_file.h"
#include "work/undecided.h"

static const double FACTOR_LOOK_SECONDS = 1, SAVE_RETRY_SECONDS = 1, HOLD_POLL_SECONDS = 0.05;

typedef struct {
    const claim *claim;
    const assignment *job;
    queue *source;
    const work_settings *settings;
    prior_job prior;
    double next_factor_look;
    bool is_needless; /* since a factor has been found */
    bool is_holding;  /* its work in memory, for want of a save */
} watcher;

static void on_progress(void *context, const progress *now) {
    const run_observer *display = &((watcher *)context)->settings->display;
    status_file_say_progress(now);
    display->on_progress(display->context, now);
}

static void on_report(void *context, const progress *now, const interim *residue) {
    const run_observer *display = &((watcher *)context)->settings->display;
    display->on_report(display->context, now, residue);
}

static bool on_save(void *context, uint32_t reached, const test_state *saved) {
    const watcher *w = context;
    failure why;
    energy_save(w->claim);
    if (saved && w->settings->autoprimenet && !primenet_publish_progress(w->claim, saved, &why))
        log_note("AutoPrimeNet will see no progress: %s", why.text);
    if (!w->source) return false;
    failed_jobs_note_progress(&w->source->failed, w->job, reached);
    deliveries_retry(w->settings);
    prior_retry(&w->prior);
    const job_kind *urgent = w->job->kind->is_urgent ? NULL : queue_urgent_kind(w->source);
    if (urgent)
        log_note("%s makes way for a %s job", modulus_name(w->job->modulus).text, urgent->name);
    return urgent != NULL;
}

static bool on_stretch(void *context) {
    watcher *w = context;
    undecided_tend(w->settings);
    if (w->source && clock_seconds() >= w->next_factor_look) {
        w->is_needless = queue_factor_ends(w->source, w->job);
        w->next_factor_look = clock_seconds() + FACTOR_LOOK_SECONDS;
    }
    return prior_tend(&w->prior) || w->is_needless || worker_is_paused((int)w->settings->worker);
}

/* A job that is only making way has no need to lose its work. A supervisor asks its worker to stop
 * once for a pause or a reload, and again and again when it must really end. */
static bool on_unsaved(void *context, const failure *why) {
    watcher *w = context;
    const unsigned most_requests = w->settings->is_supervised;
    const bool has_ended =
        w->is_needless || w->prior.has_factor ||
        (w->settings->run.stop_after && !worker_is_paused((int)w->settings->worker));
    if (has_ended || stop_request_count() > most_requests) return false;
    if (!w->is_holding) log_note("%s; it is kept in memory until it can be", why->text);
    w->is_holding = true;
    status_file_say_trouble(STATUS_UNSAVED, why);
    const double end = clock_seconds() + SAVE_RETRY_SECONDS;
    while (clock_seconds() < end && stop_request_count() <= most_requests)
        clock_sleep(HOLD_POLL_SECONDS);
    return true;
}

static bool can_open(engine_request request, modulus m, failure *why) {
    request.problem.modulus = m;
    return engine_request_check(&request, why);
}

bool job_check(const assignment *job, const work_settings *settings, failure *why) {
    if (job->kind->check && !job->kind->check(job, &settings->run, why)) return false;
    if (settings->run.shift > 0 && job->modulus.is_plus_one)
        return fail_input(why, "only a Mersenne number can be shifted; drop --shift");
    if (settings->run.shift >= job->modulus.exponent)
        return fail_input(why, "--shift must be less than the exponent, %u", job->modulus.exponent);
    return job->kind->has_no_engine || can_open(settings->run.engine, job->modulus, why);
}

bool job_check_paths(const work_settings *settings, const char *results_file, failure *why) {
    const char *archive = settings->run.archive;
    const char *export_file = settings->options.export_file;
    return (!export_file || file_check_writable(export_file, why) ||
            fail(why, "%s; check --export", why->text)) &&
           (results_check_writable(results_file, why) ||
            fail(why, "%s%s", why->text, settings->autoprimenet ? "" : "; check --results-file")) &&
           (!archive || (folder_create(archive, why) && folder_check_writable(archive, why)) ||
            fail(why, "%s; check --save-folder", why->text));
}

static run_options options_for(const assignment *job, const work_settings *settings) {
    run_options options = settings->run;
    options.first_save_seconds = settings->autoprimenet ? FIRST_PROGRESS_SECONDS : 0;
    options.engine.ruled_out.least_length = job->least_length;
    failure why;
    if (job->least_length && !can_open(options.engine, job->modulus, &why)) {
        log_note("the length %s on the line of %s does not suit it, and is ignored",
                 length_text(job->least_length).text, modulus_name(job->modulus).text);
        options.engine.ruled_out.least_length = 0;
    }
    return options;
}

/* A queue's job leaves the host's part to undecided.h, so that the device can go on. */
static run_outcome run_main_job(const watcher *w, const job_context *context, job_result *result,
                                failure *why) {
    pending_job *pending = NULL;
    run_outcome outcome = w->job->kind->run(context, result, &pending, why);
    if (outcome != RUN_UNDECIDED ||
        (w->source && !pending->is_decided(pending) &&
         undecided_add(w->claim, w->job, w->source->file.text, pending)))
        return outcome;
    outcome = !pending_await(pending, context->observer) ? RUN_STOPPED
              : pending->finish(pending, result, why)    ? RUN_FINISHED
                                                         : RUN_FAILED;
    pending->discard(pending);
    return outcome;
}

static run_outcome compute(const claim *c, const assignment *job, queue *source,
                           const work_settings *settings, job_result *result, failure *why) {
    const path results_file = job_results_file(settings, job->kind, job->modulus);
    if (!job_check(job, settings, why) || !job_check_paths(settings, results_file.text, why) ||
        !owners_enter(c, (owner){job, source != NULL}, results_file.text, why))
        return RUN_FAILED;
    const run_options options = options_for(job, settings);
    energy_begin(c);
    watcher w = {c, job, source, settings,
                 .next_factor_look = clock_seconds() + FACTOR_LOOK_SECONDS};
    const run_observer observer = {&w, on_progress, on_report, on_save, on_stretch, on_unsaved};
    const job_context context = {
        c, job, &options, &settings->options, &observer, results_file.text, NULL};
    w.prior = (prior_job){&context, source, settings, .pending = NULL};
    run_outcome outcome = prior_run(&w.prior, why);
    if (outcome == RUN_FINISHED && !prior_tend(&w.prior))
        outcome = run_main_job(&w, &context, result, why);
    return prior_conclude(&w.prior, outcome, result, why);
}

run_outcome job_run(const claim *c, const assignment *job, queue *source,
                    const work_settings *settings, failure *why) {
    if (claim_has_result(c)) {
        bool announced = false;
        if (!delivery_resume(c, settings, &announced, why)) return RUN_FAILED;
        if (announced || source) return RUN_FINISHED;
        if (claim_has_result(c)) {
            fail(why, "this test has just ended, and its line is in a queue that is being written; "
                      "try again once that is closed");
            return RUN_FAILED;
        }
    }
    job_result result = {0};
    status_file_say_trouble(STATUS_FAILURE, NULL);
    status_file_say_line(assignment_key(job, false).text);
    host_keep_awake(true);
    run_outcome outcome = compute(c, job, source, settings, &result, why);
    host_keep_awake(false);
    log_live_line("");
    if (outcome == RUN_FINISHED &&
        !delivery_make(c, job, &result, source ? source->file.text : NULL, settings, why))
        outcome = RUN_FAILED;
    result_free(&result);
    if (outcome == RUN_FAILED) status_file_say_trouble(STATUS_FAILURE, why);
    if (outcome != RUN_FINISHED && outcome != RUN_UNDECIDED && claim_check(c, &(failure){0}))
        job_files_tidy(c);
    status_file_say_trouble(STATUS_UNSAVED, NULL);
    status_file_say_idle();
    return outcome;
}
