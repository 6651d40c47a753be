/* The lines of a queue or of an .add file, as they were at one moment. */
#pragma once

#include "base/shared_file.h"
#include "jobs/kinds.h"

enum { MAX_QUEUE_LINES = 1000000, MAX_QUEUE_BYTES = 128 << 20 };

typedef struct {
    bytes contents;
    size_t start;     /* after any byte order mark */
    uint64_t version; /* of the file; 0 if there is none */
    size_t count;     /* of lines */
    bool is_utf16;

    /* Someone has the file open, or its last line has no ending yet. That line is then left out,
     * and more may be missing. */
    bool is_being_written;
    size_t unfinished_size; /* of the line that is left out */
} queue_text;

typedef struct {
    bytes_view text;    /* without its ending */
    size_t number;      /* from 1 */
    size_t start, next; /* where it and the following line start */
} queue_line;

/* A missing file is an empty queue. */
bool queue_text_read(const char *file, queue_text *queue, failure *why);
void queue_text_free(queue_text *queue);
#define auto_queue_text RELEASED_BY(queue_text_free) queue_text

/* Puts the unfinished last line back, for a reader that only shows the jobs and runs none. */
void queue_text_keep_last_line(queue_text *queue);

/* Begin with a zeroed line. */
bool queue_next_line(const queue_text *queue, queue_line *line);

/* The next line that holds a job, of any test or of the same as `like`. */
bool queue_next_job(const queue_text *queue, const assignment *like, queue_line *line,
                    assignment *job);

/* A set, as an object: the assignment_key of each job, both with its id and without. */
json_t *queue_job_keys(const queue_text *queue);

/* Finds the line that stands for `job` now, into which AutoPrimeNet may have written an id. Copies
 * that id to the job, and returns how many lines then name the very same assignment. */
size_t queue_find(const queue_text *queue, assignment *job);

/* Counts the lines of this very assignment, up to `enough`, and gives the first of them. */
size_t queue_count_copies(const queue_text *queue, const assignment *job, size_t enough,
                          queue_line *first);

/* Gives the file these pieces in place of the lines of `old`. */
shared_outcome queue_rewrite(const char *file, const queue_text *old, bytes_view first,
                             bytes_view second, failure *why);
shared_outcome queue_append(const char *file, const queue_text *old, bytes_view lines,
                            failure *why);

bytes_view queue_span(const queue_text *queue, size_t from, size_t to);
