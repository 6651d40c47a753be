/* Chooses one worker's next job from a queue that others may be serving too. */
#ifndef CLLUCAS_WORK_QUEUE_H
#define CLLUCAS_WORK_QUEUE_H

#include "mersenne/store/claim.h"
#include "work/queue_file.h"

typedef struct {
    path file;
    bool names_bad_lines;  /* one worker does so for all */
    void *named, *refused; /* sets of lines */
    uint64_t surveyed_version;
    double last_look;
    char *taken_line;
    size_t taken_number;
} queue;

typedef enum {
    QUEUE_JOB,
    QUEUE_EMPTY,
    QUEUE_BLOCKED, /* the jobs that are left are running elsewhere, or lack their start files */
    QUEUE_FAILED,
} queue_outcome;

void queue_close(queue *q);

/* Cert lines come first. The job's claim is taken under the queue's lock, so that it cannot be
 * one that another worker has just finished. */
queue_outcome queue_take(queue *q, assignment *job, claim *c, failure *why);

/* The job last taken cannot run. Says so, and passes over its line from now on. */
void queue_refuse_taken(queue *q, const failure *why);

/* Whether a Cert job could start now. Cheap, and never waits. */
bool queue_has_urgent_job(queue *q);

#endif
