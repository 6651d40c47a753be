/* A work queue as a file that people and other programs also edit. */
#ifndef CLLUCAS_WORK_QUEUE_FILE_H
#define CLLUCAS_WORK_QUEUE_FILE_H

#include "base/lock.h"
#include "work/assignment.h"

enum { MAX_QUEUE_LINES = 1000000, MAX_QUEUE_BYTES = 128 << 20 };

typedef struct {
    bytes contents;
    size_t start;     /* after any byte order mark */
    uint64_t version; /* of the file; 0 if there is none */
} queue_text;

typedef struct {
    bytes_view text; /* without its ending */
    size_t number;   /* from 1 */
    size_t next;     /* where the following line starts */
} queue_line;

/* A missing file is an empty queue. */
bool queue_text_read(const char *file, queue_text *queue, failure *why);
void queue_text_free(queue_text *queue);

/* Begin with a zeroed line. */
bool queue_next_line(const queue_text *queue, queue_line *line);

/* Finds the line that stands for `job` now, into which AutoPrimeNet may have written an id. Copies
 * that id to the job, and returns how many lines then name the very same assignment. */
size_t queue_find(const queue_text *queue, assignment *job);

/* The lock of any file F that AutoPrimeNet shares is F.lck. */
path shared_lock_name(const char *file);

/* With the file's lock held: takes in the lines of the .add file, and reads the whole. */
bool queue_file_load(const char *file, queue_text *queue, failure *why);

/* Changes with every change to the file or its .add file; 0 if neither exists. */
uint64_t queue_file_version(const char *file);

/* Removes one line of `job`, unless fewer than `copies` are left. No other byte is lost. */
bool queue_file_remove(const char *file, const assignment *job, size_t copies, failure *why);

#endif
