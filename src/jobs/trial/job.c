#include "jobs/trial/job.h"

#include "base/log.h"
#include "job/fields.h"
#include "job/saved_work.h"
#include "jobs/trial/levels.h"
#include "mersenne/factors.h"
#include "trial/candidates.h"

#include <math.h>
#include <string.h>

enum { LOW, HIGH }; /* in bits; both are 0 if they are to be chosen */

static bool read_range(const char *low, const char *high, assignment *job, failure *why) {
    uint64_t *terms = job->terms;
    if (!parse_whole(low, &terms[LOW]) || !parse_whole(high, &terms[HIGH]))
        return fail_input(why,
                          "trial factoring needs two whole numbers of bits, such as 72 and 73, not "
                          "'%.20s' and '%.20s'",
                          low, high);
    if (terms[HIGH] > MOST_FACTOR_BITS)
        return fail_input(why, "trial factoring goes up to %d bits, not %.20s", MOST_FACTOR_BITS,
                          high);
    return terms[LOW] < terms[HIGH] ||
           fail_input(why, "no factor lies from %.20s up to %.20s bits; give the lesser first", low,
                      high);
}

/* p, low, high */
static bool read_line(line_fields fields, assignment *job, failure *why) {
    if (fields.count != 3)
        return fail_input(
            why,
            "a Factor line has an exponent and two numbers of bits, as in Factor=140000041,72,73");
    return read_exponent(fields.text[0], job, why) &&
           read_range(fields.text[1], fields.text[2], job, why);
}

bool trial_read_range(const char *range, assignment *job, failure *why) {
    label copy = label_of("%s", range);
    char *high = copy.text, *low = strsep(&high, "-");
    if (!*range) return true;
    return high ? read_range(trim(low), trim(high), job, why)
                : fail_input(
                      why,
                      "--trial-factor takes a range of bits such as 72-73, or none; not '%.40s'",
                      range);
}

static bool check(const assignment *job, const run_options *options, failure *why) {
    if (options->stop_after)
        return fail_input(why, "trial factoring has no iterations; drop --iterations");
    if (job->modulus.exponent == 2) return fail_input(why, "trial factoring needs an odd exponent");
    return job->terms[HIGH] || job->modulus.exponent <= MAX_EXPONENT ||
           fail_input(why,
                      "%s is too large to test, so no depth pays; give the bits, as in "
                      "--trial-factor 72-73",
                      modulus_name(job->modulus).text);
}

/* A chosen depth costs about a fiftieth of the test. */
static uint32_t squarings(const assignment *job) {
    const uint32_t p = job->modulus.exponent, low = (uint32_t)job->terms[LOW],
                   high = (uint32_t)job->terms[HIGH];
    return high ? (uint32_t)fmin(trial_squarings(p, low, high), UINT32_MAX) : p / 50;
}

/* Other programs may report an assignment level by level, and then only its last level ends it; or
 * a factor. */
static bool answers(const json_t *result, const assignment *job) {
    const double low = json_number_in(result, "bitlo"), high = json_number_in(result, "bithi");
    const double wanted_low = (double)job->terms[LOW], wanted_high = (double)job->terms[HIGH];
    if (!job->terms[HIGH]) return true;
    if (result_has_factor(result)) return high > wanted_low && low < wanted_high;
    return high >= wanted_high && (job->id[0] ? low < wanted_high : low <= wanted_low);
}

static json_t *answer_of(modulus m, const trial_finding *found) {
    json_t *answer = json_object();
    json_put_text(answer, "status", found->factors.text[0] ? "F" : "NF");
    json_put(answer, "exponent", json_integer(m.exponent));
    json_put_text(answer, "worktype", TRIAL_JOB.worktypes[0]);
    json_put(answer, "bitlo", json_integer(found->low));
    json_put(answer, "bithi", json_integer(found->high));
    json_put(answer, "rangecomplete", json_true());
    if (found->factors.text[0]) json_put(answer, "factors", factors_json(found->factors.text));
    return answer;
}

static run_outcome run(const job_context *context, job_result *result, pending_job **pending,
                       failure *why) {
    (void)pending;
    const assignment *job = context->job;
    trial_finding found;
    const run_outcome outcome =
        levels_run(context, (uint32_t)job->terms[LOW], (uint32_t)job->terms[HIGH], &found, why);
    if (outcome == RUN_DECLINED)
        log_output("M( %u ) TF, nothing to do: the results file has it up to %u bits",
                   job->modulus.exponent, found.low);
    if (outcome != RUN_FINISHED) return outcome;
    *result = (job_result){answer_of(job->modulus, &found), json_object(),
                           .summary = label_of(" TF, %s from 2^%u to 2^%u",
                                               factors_summary(found.factors.text).text, found.low,
                                               found.high)};
    result_put_run(result, -1, &found.history, "audit");
    return RUN_FINISHED;
}

const job_kind TRIAL_JOB = {
    .name = "TF",
    .forms = (const line_form[]){{"Factor", read_line, 0}, {0}},
    .term_names = {"bitlo", "bithi"},
    .exponents = {.most = UINT32_MAX},
    .seeks_factors = true,
    .has_no_engine = true,
    .check = check,
    .squarings = squarings,
    .run = run,
    .worktypes = {"TF"},
    .answers = answers,
    .file_prefix = "tf",
    .note_files = saved_work_note,
    .list_files = saved_work_list,
    .remove_files = saved_work_remove,
};
