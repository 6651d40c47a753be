/* Which workers are paused, and why.
 *
 * --pause writes .cllucas/paused: a JSON object with the rule for `all`, and with a worker's number
 * for each exception. A rule is true, false, or the time at which its pause ends. Its `token` is
 * new after each pause that covers worker 0. */
#pragma once

#include "base/text.h"

enum { ALL_WORKERS = -1, MOST_WORKERS = 256 };

/* `until` is a time of the calendar: INFINITY for no end, and 0 to resume. */
bool pause_set(int worker, double until, failure *why);

/* That time, or 0 if the pause is over. For ALL_WORKERS, it is the rule without its exceptions. */
double pause_end(int worker);

/* From now on, this process's workers are paused too while one of these programs runs. The names
 * stand between commas, and NULL is none. */
bool pause_check_programs(const char *names, failure *why);
void pause_while_programs_run(const char *names);
label pause_program(void); /* one that is running, or "" */

/* For either cause. This is cheap to call often. */
bool worker_is_paused(int worker);

/* For the log, as in "paused until cllucas --resume". */
label pause_text(int worker);

/* A test from the command line counts as worker 0, but obeys only a pause that comes after its
 * start. So it calls the first of these, and tells others the token that this returns. */
label pause_ignore_present(void);
label pause_token(void);
