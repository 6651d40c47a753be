/* When to try again, when to change the plan or the length, and when to give up. */
#pragma once

#include "mersenne/sequence.h"

enum { MOST_RETRIES = 4 };

/* Failures in a row, which is until the run gets past the place of the last. */
typedef struct {
    uint32_t count, iteration;
} failure_streak;

bool streak_allows_retry(failure_streak *streak, uint32_t iteration); /* counts one more */
void streak_note_passed(failure_streak *streak, uint32_t iteration);

typedef struct {
    uint32_t at_this_length;
    uint32_t in_series, iteration; /* those of one stretch, and the place of the last */
    uint32_t wrong_sums;           /* among them */
    engine_report last;            /* which a retry may bring again */
} roundoff_record;

/* Counts an error that may be round-off in the history, and raises its least length when it is time
 * for a longer transform. */
void roundoff_count(roundoff_record *record, engine_report report, uint32_t iteration,
                    const engine_description *about, test_history *history);
void roundoff_end_series(roundoff_record *record);

/* After a wait has expired, the run goes on with a plan that never waits. */
typedef struct {
    bool is_in_use;
    bool is_uncounted;       /* the next engine to open has yet to hear of that wait */
    uint32_t saves, returns; /* since it was taken; to the fast plan, in all */
} slow_plan;

/* Whether it is time to try the fast plan again. Call it at each save while the slow plan runs. */
bool slow_plan_should_end(slow_plan *plan);
