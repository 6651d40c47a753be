/* How the user wants jobs to be run and reported. */
#pragma once

#include "job/job.h"

typedef struct {
    run_options run;
    job_options options;
    run_observer display; /* only for progress and reports */
    const char *queue_file, *results_file;
    const char *user, *computer; /* for results; either may be NULL */
    const char *notify;          /* a program to run on a result or a failure, or NULL */
    bool autoprimenet;           /* each worker has its own files, and publishes its progress */
    const char *status_folder;   /* where a daemon keeps its status page and metrics, or NULL */
    double status_seconds;       /* between those, and between the samples of the history */
    bool is_daemon;
    int64_t started;    /* in microseconds of the calendar; its workers have the same */
    bool is_supervised; /* after a failure, a new process takes this one's place */
    uint32_t worker;    /* from 0 */
    path folder;        /* the working folder's full name */
} work_settings;

/* The usual files, or with AutoPrimeNet this worker's own. */
path worker_queue_file(const work_settings *settings);
path worker_results_file(const work_settings *settings);

/* AutoPrimeNet sends all that it reads, and GIMPS tests only Mersenne numbers. So with it, the
 * other tests' results go to this file. */
#define PLUS_ONE_RESULTS "results-plus-one.txt"
path job_results_file(const work_settings *settings, const job_kind *kind, modulus m);

/* These run the user's notify program, if the settings name one. Its failure is only logged.
 *
 *     PROGRAM result <the line for people> <the JSON line>
 *     PROGRAM prime <a headline> <the JSON line>
 *     PROGRAM failure <the message> */
void notify_result(const work_settings *settings, const char *announcement, const char *json);
void notify_new_prime(const work_settings *settings, const char *headline, const char *json);
void notify_failure(const work_settings *settings, const failure *why);
