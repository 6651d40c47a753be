/* One sitting of a job that runs no sequence: when it saves, shows its progress, and leaves. For a
 * sequence, the driver in mersenne/run/ does all that. */
#pragma once

#include "job/saved_work.h"
#include "mersenne/run/retries.h"

typedef struct {
    const job_context *context;
    const work_format *format;
    const void *state;
    test_history *history; /* within the state */

    double timed_until, last_look, last_report, next_save;
    bool is_saved;  /* the file has the state as it is */
    bool makes_way; /* for other work */
    failure_streak faults;
} sitting;

sitting sitting_begin(const job_context *context, const work_format *format, const void *state,
                      test_history *history);

/* Call this between any two small pieces of work. A few times a second it returns true, and the
 * caller then calls sitting_show. */
bool sitting_look_is_due(sitting *s);
void sitting_show(sitting *s, progress now);
void sitting_report(sitting *s, progress now); /* a line at once */

bool sitting_must_leave(const sitting *s);
bool sitting_save_is_due(const sitting *s);

/* After a failure the job goes on, and the next save comes soon. `share` is how much of the job the
 * state has done. */
bool sitting_save(sitting *s, double share, failure *why);

/* Counts a fault by `share` of the job. False, with `why`, if they have come too often in a row. */
bool sitting_may_retry(sitting *s, double share, const char *what, failure *why);
void sitting_note_passed(sitting *s, double share);

/* Saves, and says how the run has ended. */
run_outcome sitting_leave(sitting *s, double share, failure *why);
