/* An overview's figures in words, for the terminal and for the page alike. */
#pragma once

#include "base/json_file.h"
#include "base/text.h"

/* As 6.13 us/iter or 1.97 ms/iter; with a unit, as 1.28 s/curve. */
label speed_text(double seconds, const char *unit);

label count_text(double done, double all, const char *unit); /* 3 of 10 curves done */

label minute_text(const json_t *calendar_seconds); /* empty for null */

const char *daemon_state_text(const json_t *overview);
label number_text(const json_t *item);                   /* of a job, a line or a result */
label paused_text(const json_t *overview, size_t index); /* in its list of the paused */
label worker_state_text(const json_t *overview, const json_t *worker);

/* Whether this paused worker has a status of its own, in which that is said. */
bool worker_is_listed(const json_t *overview, json_int_t number);

double job_position(const json_t *job); /* in iterations, or its own unit */
label job_text(const json_t *job);      /* its iteration, speed, ETA and errors */
label readings_text(const json_t *job); /* of its card; may be empty */
label queue_summary_text(const json_t *queue);
label disk_text(const json_t *disk);
label result_detail_text(const json_t *result); /* its residue, hash or factors */
