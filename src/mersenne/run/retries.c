#include "mersenne/run/retries.h"

enum { MOST_ROUNDOFFS_AT_A_LENGTH = 3, MOST_DOUBLINGS = 7 };

bool streak_allows_retry(failure_streak *streak, uint32_t iteration) {
    streak->iteration = LARGER(streak->iteration, iteration);
    return ++streak->count <= MOST_RETRIES;
}

void streak_note_passed(failure_streak *streak, uint32_t iteration) {
    if (iteration >= streak->iteration) *streak = (failure_streak){0};
}

/* Only an error that comes again at the same place, with the same size and the same data, clears
 * the hardware. A reloaded value has other digits than the one that ran on, so it may take two
 * retries to see that, and the earlier errors of the series are then cleared too.
 *
 * A word that is out by more than 0.6 shows only as a wrong sum. That counts as round-off once it
 * has come again, unless no length is safer. */
void roundoff_count(roundoff_record *record, engine_report report, uint32_t iteration,
                    const engine_description *about, test_history *history) {
    const bool is_wrong_sum = report.cause == ENGINE_WRONG_SUM;
    const bool repeated = record->in_series > 0 && record->iteration == iteration &&
                          record->last.roundoff == report.roundoff &&
                          record->last.fingerprint == report.fingerprint &&
                          (about->can_lengthen || !is_wrong_sum);
    record->at_this_length += !is_wrong_sum;
    if (repeated) {
        history->errors[ERROR_WRONG_SUM] -= record->wrong_sums;
        history->errors[ERROR_ROUNDOFF] += record->wrong_sums;
        history->errors[ERROR_REPEATED_ROUNDOFF] += record->in_series;
        roundoff_end_series(record);
    } else {
        history->errors[is_wrong_sum ? ERROR_WRONG_SUM : ERROR_ROUNDOFF]++;
        record->in_series++;
        record->wrong_sums += is_wrong_sum;
    }
    record->iteration = iteration;
    record->last = report;
    const bool frequent = record->at_this_length >= MOST_ROUNDOFFS_AT_A_LENGTH;
    if (!(repeated || frequent) || !about->can_lengthen) return;
    *record = (roundoff_record){0};
    history->least_length = about->length + 1;
}

void roundoff_end_series(roundoff_record *record) {
    record->in_series = record->wrong_sums = record->iteration = 0;
}

/* The fast plan is tried again after 2 saves, and then after twice as many each time. */
bool slow_plan_should_end(slow_plan *plan) {
    if (++plan->saves < 2u << SMALLER(plan->returns, MOST_DOUBLINGS)) return false;
    plan->saves = 0;
    plan->returns++;
    return true;
}
