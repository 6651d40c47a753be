#include "work/prior_job.h"

#include "base/log.h"
#include "work/delivery.h"

static run_outcome settle_without_result(const prior_job *p, const char *reason, failure *why) {
    const assignment *job = p->main_job->job;
    log_note("%s on %s %s; going on to the test", job->kind->prior->name,
             modulus_name(job->modulus).text, reason);
    return delivery_mark_prior_done(p->main_job->claim, job, p->source->file.text, why)
               ? RUN_FINISHED
               : RUN_FAILED;
}

/* Takes the prior job's result, and reports it unless it has a factor. */
static void take_result(prior_job *p) {
    const job_context *main_job = p->main_job;
    p->has_factor = result_has_factor(p->result.answer);
    if (p->has_factor) return;
    p->has_failed = !delivery_make(main_job->claim, main_job->job, &p->result, p->source->file.text,
                                   p->settings, &p->why);
    result_free(&p->result);
}

run_outcome prior_run(prior_job *p, failure *why) {
    job_context context = *p->main_job;
    if (delivery_has_prior_result(context.claim))
        return delivery_resume_prior(context.claim, p->settings, why) ? RUN_FINISHED : RUN_FAILED;
    if (!context.job->prior.is_due) return RUN_FINISHED;
    const assignment job = assignment_of_prior(context.job);
    const claim own = claim_of_prior(context.claim);
    if (context.options->factors_first && reported_has(&p->source->reported, &job))
        return settle_without_result(p, "already has its result", why);
    context.main_claim = context.claim;
    context.claim = &own;
    context.job = &job;
    const run_outcome outcome = job.kind->run(&context, &p->result, &p->pending, why);
    if (outcome == RUN_FINISHED && !p->result.answer)
        return settle_without_result(p, "would cost more than it may save", why);
    if (outcome == RUN_FINISHED) take_result(p);
    return outcome == RUN_UNDECIDED || outcome == RUN_DECLINED ? RUN_FINISHED : outcome;
}

bool prior_tend(prior_job *p) {
    if (p->pending && p->pending->is_decided(p->pending)) {
        p->has_failed = !p->pending->finish(p->pending, &p->result, &p->why);
        if (!p->has_failed) take_result(p);
        p->pending->discard(p->pending);
        p->pending = NULL;
    }
    return p->has_factor || p->has_failed;
}

void prior_retry(const prior_job *p) {
    failure why;
    if (!delivery_resume_prior(p->main_job->claim, p->settings, &why)) log_note("%s", why.text);
}

run_outcome prior_conclude(prior_job *p, run_outcome outcome, job_result *result, failure *why) {
    if (outcome == RUN_FINISHED) {
        if (p->pending && !pending_await(p->pending, p->main_job->observer)) outcome = RUN_STOPPED;
        prior_tend(p);
        prior_retry(p);
    }
    if (p->pending) p->pending->discard(p->pending);
    if (p->has_factor) {
        result_free(result);
        *result = p->result;
    }
    if (p->has_failed) *why = p->why;
    return p->has_factor ? RUN_FINISHED : p->has_failed ? RUN_FAILED : outcome;
}
