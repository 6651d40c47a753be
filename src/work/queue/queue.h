/* Chooses one worker's next job from a queue that others may be serving too. */
#pragma once

#include "work/queue/failed_jobs.h"
#include "work/queue/queue_file.h"
#include "work/queue/reported.h"

/* Lines that cannot run for now, other than jobs that are running elsewhere. */
typedef struct {
    size_t count;
    failure first;
} stuck_lines;

typedef struct {
    path file, results_file;
    const char *results_apart; /* a second file, of results kept from AutoPrimeNet; or NULL */
    bool names_bad_lines;      /* one worker does so for all */
    void (*on_set_aside)(const void *context, const failure *why);
    bool (*may_take)(const void *context, const assignment *job);
    path (*results_file_of)(const void *context, const assignment *job);
    void (*watch_results)(factored_set *factored); /* those of other processes */
    const void *context;

    failed_jobs failed;
    reported_set reported;
    factored_set factored;
    bool has_new_factor; /* whose tests may still be in the file */
    path growing_file;   /* a start file that was being written in the last search */
    json_t *named;       /* a set of the lines and jobs that the log has told of */
    uint64_t surveyed_version, loaded_version;
    bool is_settled;
    double last_look;
    stuck_lines stuck; /* in the last search */
} queue;

typedef enum {
    QUEUE_JOB,
    QUEUE_UNCLAIMED_JOB, /* a job whose folder or lock is unusable */
    QUEUE_EMPTY,         /* until queue_file_version changes */
    QUEUE_WAITING, /* the same for now, but jobs may become ready with no change to the file */
    QUEUE_BLOCKED, /* the jobs that are left are running elsewhere */
    QUEUE_BEING_WRITTEN, /* more jobs may be on their way */
    QUEUE_FAILED,
} queue_outcome;

/* Call this once the members down to `failed` are set. */
void queue_open(queue *q);
void queue_close(queue *q);

/* Urgent jobs come first. The job's claim is taken under the queue's lock, and the results are then
 * read again, so that it cannot be one that another worker has just finished. */
queue_outcome queue_take(queue *q, assignment *job, claim *c, failure *why);

/* The kind of an urgent job that could start now, or NULL. Cheap, and never waits. */
const job_kind *queue_urgent_kind(queue *q);

/* Whether a factor has made this job needless. The lines of all such tests are removed. It reads
 * the results files, and never waits. */
bool queue_factor_ends(queue *q, const assignment *job);

/* Whether the queue, its .add file or a start file has changed of late. */
bool queue_is_active(const queue *q);
