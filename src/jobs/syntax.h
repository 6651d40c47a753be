/* Reads one line of a work queue, in any of the forms that docs/queue.md lists. */
#ifndef CLLUCAS_JOBS_SYNTAX_H
#define CLLUCAS_JOBS_SYNTAX_H

#include "jobs/kinds.h"

typedef enum { LINE_JOB, LINE_COMMENT, LINE_UNUSABLE } line_meaning;

/* `line` has no line ending. */
line_meaning assignment_parse(bytes_view line, assignment *job, failure *why);

/* Gives a job the known factors in a list such as 233,1103, once they are checked. */
bool assignment_set_factors(assignment *job, const char *list, failure *why);

size_t line_size_before_comment(const char *line);

/* Spares a long queue from being parsed: false means that it surely is not. */
bool line_may_be_urgent(bytes_view line);

#endif
