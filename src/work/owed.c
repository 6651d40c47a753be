#include "work/owed.h"

#include "base/log.h"
#include "mersenne/store/checkpoints.h"
#include "work/delivery.h"

#include <inttypes.h>

static run_outcome settle_without_result(const owed_factoring *owed, const char *reason,
                                         failure *why) {
    log_note("P-1 on M%" PRIu32 " %s; going on to the test", owed->job->exponent, reason);
    return delivery_mark_factored(owed->test, owed->job, owed->source->file.text, why)
               ? RUN_FINISHED
               : RUN_FAILED;
}

run_outcome owed_run(owed_factoring *owed, const run_options *options, const run_observer *observer,
                     failure *why) {
    const assignment *job = owed->job;
    if (delivery_has_owed_result(owed->test))
        return delivery_resume_owed(owed->test, owed->settings, why) ? RUN_FINISHED : RUN_FAILED;
    if (!job->owes_factoring || job->exponent == 2) return RUN_FINISHED;
    if (!owed->settings->pminus1_first) {
        log_note("P-1 factoring is still owed on M%" PRIu32
                 "; it is tested anyway, since pminus1_first is turned off",
                 job->exponent);
        return RUN_FINISHED;
    }
    if (reported_has_factoring(&owed->source->reported, job))
        return settle_without_result(owed, "already has its result", why);
    if (job->has_bad_bounds) {
        fail_input(why, "the bounds in front of the line must be as in B1=500000,B2=30000000; with "
                        "B1 from 2 to 1e9, and B2 up to 1e12");
        return RUN_FAILED;
    }
    claim own = *owed->test;
    own.kind = pminus1_owed_by(job->kind);
    pminus1_options choices = owed->settings->pminus1;
    choices.only_if_it_pays = true;
    choices.share_tested = (double)checkpoints_latest(owed->test) / job->exponent;
    const job_input input = assignment_input(job);
    const run_outcome outcome =
        pminus1_run(&own, &input, options, &choices, observer, &owed->pending, why);
    if (outcome == RUN_FINISHED)
        return settle_without_result(owed, "would cost more than it may save", why);
    if (outcome != RUN_FAILED || !is_refusal(why->blame) || job->factoring.b1 || job->factoring.b2)
        return outcome == RUN_UNDECIDED ? RUN_FINISHED : outcome;
    /* The line named no bounds, so only our own choice has failed. It still owes its P-1. */
    log_note("P-1 on M%" PRIu32 " cannot run here, and the test goes on without it: %s",
             job->exponent, why->text);
    return RUN_FINISHED;
}

bool owed_tend(owed_factoring *owed) {
    if (owed->pending && pminus1_is_decided(owed->pending)) {
        const bool is_sound = pminus1_result(owed->pending, &owed->result, &owed->why);
        owed->has_factor = is_sound && owed->result.verdict.factors[0];
        owed->has_failed =
            !is_sound || (!owed->has_factor &&
                          !delivery_make(owed->test, owed->job, &owed->result,
                                         owed->source->file.text, owed->settings, &owed->why));
        pminus1_discard(owed->pending);
        owed->pending = NULL;
    }
    return owed->has_factor || owed->has_failed;
}

void owed_retry(const owed_factoring *owed) {
    failure why;
    if (!delivery_resume_owed(owed->test, owed->settings, &why)) log_note("%s", why.text);
}

run_outcome owed_conclude(owed_factoring *owed, run_outcome outcome, const run_observer *observer,
                          test_result *result, failure *why) {
    if (outcome == RUN_FINISHED) {
        if (owed->pending && !pminus1_await(owed->pending, observer)) outcome = RUN_STOPPED;
        owed_tend(owed);
        owed_retry(owed);
    }
    pminus1_discard(owed->pending);
    if (owed->has_factor) *result = owed->result;
    if (owed->has_failed) *why = owed->why;
    return owed->has_factor ? RUN_FINISHED : owed->has_failed ? RUN_FAILED : outcome;
}
