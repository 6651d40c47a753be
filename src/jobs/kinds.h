/* All the kinds of job, and which of them a result or a line of a queue names. */
#pragma once

#include "job/job.h"

extern const job_kind *const JOB_KINDS[]; /* NULL last */

const job_kind *kind_of_result(const json_t *result); /* NULL if it is none of ours */

typedef enum { LINE_JOB, LINE_COMMENT, LINE_UNUSABLE } line_meaning;

/* Reads one line, without its ending, in any of the forms that docs/queue.md lists. */
line_meaning assignment_parse(bytes_view line, assignment *job, failure *why);

/* Gives a job the known factors in a list such as 233,1103, once they are checked. */
bool assignment_set_factors(assignment *job, const char *list, failure *why);

size_t line_size_before_comment(const char *line);

/* Spares a long queue from being parsed: false means that the line is surely no urgent job. */
bool line_may_be_urgent(bytes_view line);
