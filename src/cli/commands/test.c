#include "cli/commands.h"

#include "cli/exponent_list.h"
#include "cli/working.h"
#include "jobs/ecm/job.h"
#include "jobs/kinds.h"
#include "jobs/ll/ll.h"
#include "jobs/pminus1/bounds.h"
#include "jobs/pminus1/job.h"
#include "jobs/prp/prp.h"
#include "jobs/trial/job.h"
#include "work/job.h"
#include "work/pause.h"
#include "work/series.h"

static bool read_job(const choices *chosen, assignment *job, failure *why) {
    if (chosen->trial_factor) {
        *job = (assignment){.kind = &TRIAL_JOB};
        return trial_read_range(chosen->trial_factor, job, why);
    }
    if (chosen->ecm) {
        *job = (assignment){.kind = &ECM_JOB};
        return ecm_read_options(chosen->b1, chosen->b2, chosen->curves, chosen->sigma, job, why);
    }
    *job = (assignment){.kind = chosen->pminus1 ? &PMINUS1_JOB : chosen->prp ? &PRP_JOB : &LL_JOB};
    uint64_t *terms = job->terms;
    if ((chosen->b1 && !b1_parse(chosen->b1, &terms[B1_TERM], why)) ||
        (chosen->b2 && !b2_parse(chosen->b2, &terms[B2_TERM], why)))
        return false;
    if (chosen->b2 && terms[B2_TERM] == 0) terms[B2_TERM] = NO_STAGE2;
    return true;
}

static bool read_factors(const char *given, const exponent_list *list, assignment *job,
                         failure *why) {
    auto_free char *factors = exponent_list_factors(list, given);
    if (!factors && job->kind == &PRP_JOB && exponent_list_is_of_fermat_numbers(list))
        prp_make_pepin_test(job);
    if (!factors) return true;
    if (!job->kind->takes_factors) return fail_input(why, FACTORS_USAGE);
    if (given && list->count > 1)
        return fail_input(
            why, "--factors goes with one exponent; put commas between the factors, and no spaces");
    return assignment_set_factors(job, factors, why);
}

/* 2^n + 1 has no Lucas-Lehmer test, so it gets PRP unless the user insists. Only the least and the
 * greatest exponent are checked: settings that suit those suit all. */
static bool read_exponents(const invocation *run, assignment *job, exponent_list *list,
                           failure *why) {
    const bool is_usual_test = job->kind == &LL_JOB && !run->chosen.ll;
    list->rule = is_usual_test ? PRP_JOB.exponents : job->kind->exponents;
    list->form = invocation_bare_form(run);
    bool is_read = exponent_list_add(list, run->chosen.exponent, why);
    for (size_t i = 0; is_read && i < run->rest.count; i++)
        is_read = exponent_list_add(list, run->rest.words[i], why);
    if (is_read) job->modulus = exponent_list_number(list, 0);
    if (is_usual_test && job->modulus.is_plus_one) job->kind = &PRP_JOB;
    uint32_t ends[] = {UINT32_MAX, 0};
    for (size_t i = 0; i < list->count; i++) {
        ends[0] = SMALLER(ends[0], list->exponents[i]);
        ends[1] = LARGER(ends[1], list->exponents[i]);
    }
    for (size_t i = 0; is_read && i < COUNT_OF(ends); i++) {
        job->modulus.exponent = ends[i];
        is_read = job_check(job, &run->work, why);
    }
    return is_read;
}

bool command_test(invocation *run, failure *why) {
    assignment job;
    auto_exponent_list list = {0};
    if (!read_job(&run->chosen, &job, why) || !read_exponents(run, &job, &list, why) ||
        !read_factors(run->chosen.factors, &list, &job, why) ||
        !pause_check_programs(run->chosen.pause_while, why) ||
        !invocation_engine(run, &run->work.run.engine, why) || !begin_work(run, 0, NULL, why))
        return false;
    const bool succeeded = series_run(&job, list.exponents, list.count, &run->work, why);
    end_work(succeeded ? NULL : why);
    return succeeded;
}
