#include "jobs/pminus1/job.h"

#include "base/log.h"
#include "factoring/finds.h"
#include "job/fields.h"
#include "job/results_file.h"
#include "jobs/pminus1/pminus1.h"
#include "mersenne/factors.h"
#include "mersenne/store/checkpoints.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The result points into the job. */
static pminus1_input input_of(const assignment *job) {
    return (pminus1_input){job->modulus,
                           assignment_factors(job),
                           {job->terms[B1_TERM], job->terms[B2_TERM], job->terms[B2_START_TERM],
                            job->factored_bits, job->tests_saved}};
}

/* 1,2,p,-1 [, factored bits [, tests saved]]; or p [, factored bits, whether a first test is done].
 */
static bool read_pfactor(line_fields fields, assignment *job, failure *why) {
    if (fields.count == 1) return read_exponent(fields.text[0], job, why);
    if (fields.count == 3) {
        uint64_t is_tested = 0;
        const bool is_valid =
            read_exponent(fields.text[0], job, why) &&
            read_factored_bits(fields.text[1], job, why) &&
            read_whole(fields.text[2], "the flag of a double check", 1, &is_tested, why);
        job->tests_saved = is_tested ? 1 : FIRST_TESTS_SAVED;
        return is_valid;
    }
    if (!read_number_fields(fields, job, why) || !check_for_bare_factor(fields, 4, job, why))
        return false;
    if (fields.count > 6)
        return fail_input(why,
                          "a Pfactor line ends with the bits factored and the tests saved, as in "
                          "1,2,p,-1,77,1; " FACTORS_ADVICE);
    for (; fields.count < 6; fields.count++) fields.text[fields.count] = "0";
    return read_factored_bits(fields.text[4], job, why) &&
           read_tests_saved(fields.text[5], job, why);
}

/* 1,2,p,-1, B1, B2 [, factored bits [, B2's start]] */
static bool read_pminus1(line_fields fields, assignment *job, failure *why) {
    uint64_t *terms = job->terms;
    if (terms[B1_TERM] || terms[B2_TERM])
        return fail_input(why, "a Pminus1 line has its own bounds; drop those in front of it");
    if (!read_number_fields(fields, job, why) || !check_for_bare_factor(fields, 6, job, why))
        return false;
    if (fields.count < 6 || fields.count > 8)
        return fail_input(why, "a Pminus1 line goes 1,2,p,-1,B1,B2, and perhaps the bits factored "
                               "and B2's start; " FACTORS_ADVICE);
    for (; fields.count < 8; fields.count++) fields.text[fields.count] = "0";
    if (!b1_parse(fields.text[4], &terms[B1_TERM], why) ||
        !b2_parse(fields.text[5], &terms[B2_TERM], why) ||
        !read_factored_bits(fields.text[6], job, why))
        return false;
    if (terms[B2_TERM] == 0) terms[B2_TERM] = USUAL_B2_TO_B1 * terms[B1_TERM];
    if (!parse_count(fields.text[7], &terms[B2_START_TERM]))
        return fail_input(why, "'%.40s' is not valid as B2's start", fields.text[7]);
    return terms[B2_START_TERM] < terms[B2_TERM] ||
           fail_input(why,
                      "B2's start, %.40s, is not below B2, %" PRIu64
                      ", so stage 2 would try no prime",
                      fields.text[7], terms[B2_TERM]);
}

bool pminus1_read_bounds(char *text, uint64_t *terms, failure *why) {
    while (text) {
        char *value = strsep(&text, ",");
        const char *name = trim(strsep(&value, "="));
        const bool is_b1 = strcasecmp(name, "B1") == 0;
        if (!value || (!is_b1 && strcasecmp(name, "B2") != 0))
            return fail_input(why, "the bounds in front must be as in B1=500000,B2=30000000;");
        if (is_b1 ? terms[B1_TERM] : terms[B2_TERM])
            return fail_input(why, "the bounds in front give %s twice", name);
        if (!(is_b1 ? b1_parse(trim(value), &terms[B1_TERM], why)
                    : b2_parse(trim(value), &terms[B2_TERM], why)))
            return false;
    }
    return true;
}

static bool check(const assignment *job, const run_options *options, failure *why) {
    (void)options;
    return !is_power_of_three(job->modulus) ||
           fail_input(why, "P-1 needs an exponent above %u", job->modulus.exponent);
}

static uint32_t squarings(const assignment *job) {
    const pminus1_input input = input_of(job);
    return bounds_rough_squarings(job->modulus.exponent, &input.factoring);
}

static double bound_in(const json_t *result, const char *key, const char *other_spelling) {
    return fmax(json_number_in(result, key), json_number_in(result, other_spelling));
}

/* A bound that was left open is answered only by one that was chosen too. */
static bool answers_bounds(const json_t *result, const factoring_request *request) {
    const double b1 = bound_in(result, "b1", "B1"), b2 = fmax(b1, bound_in(result, "b2", "B2"));
    const double start = json_number_in(result, "b2-start"), end = json_number_in(result, "b2-end");
    const char *given = json_text_in(result, "given");
    const bool has_primes = b2 >= (double)request->b2 ||
                            (end >= (double)request->b2 && start <= (double)request->b2_start);
    return (request->b1 ? b1 >= (double)request->b1 : !strstr(given, "b1")) &&
           (request->b2 ? has_primes : !strstr(given, "b2"));
}

/* A factor answers any bounds. */
static bool answers(const json_t *result, const assignment *job) {
    const pminus1_input input = input_of(job);
    return result_has_factor(result) || answers_bounds(result, &input.factoring);
}

typedef struct {
    pending_job public;
    pminus1 *work;
    assignment job;
    path results_file;
} pending_gcds;

/* PrimeNet takes `b2` to mean that every prime up to it was tried. After a stage 2 that began late,
 * that is so only if an earlier result reaches its start. */
static bool reaches_b2(const pending_gcds *p, const pminus1_finding *found, bool *reaches,
                       failure *why) {
    *reaches = found->b2 && !found->b2_start;
    if (!found->b2_start) return true;
    json_auto_t *earlier = results_of(p->results_file.text, 0, p->job.modulus, why);
    EACH_JSON(result, earlier) {
        *reaches |= result_is_of(result, &PMINUS1_JOB) &&
                    answers_bounds(
                        result, &(factoring_request){.b1 = found->b1, .b2 = found->b2_start - 1});
    }
    return earlier != NULL;
}

static json_t *answer_of(const assignment *job, const pminus1_finding *found, bool has_b2) {
    json_t *answer = json_object();
    json_put_text(answer, "status", found->factors[0] ? "F" : "NF");
    number_put(answer, job->modulus);
    json_put_text(answer, "worktype", PMINUS1_JOB.worktypes[0]);
    if (found->factors[0]) json_put(answer, "factors", factors_json(found->factors));
    if (job->factors[0]) json_put(answer, "known-factors", factors_json(job->factors));
    json_put(answer, "b1", json_integer((json_int_t)found->b1));
    if (has_b2) json_put(answer, "b2", json_integer((json_int_t)found->b2));
    if (found->b2_start) {
        json_put(answer, "b2-start", json_integer((json_int_t)found->b2_start));
        json_put(answer, "b2-end", json_integer((json_int_t)found->b2));
    }
    const char *const given[2][2] = {{NULL, "b2"}, {"b1", "b1,b2"}};
    json_put_text(answer, "given", given[job->terms[B1_TERM] != 0][job->terms[B2_TERM] != 0]);
    return answer;
}

static label summary_of(const pminus1_finding *found) {
    const label factors = factors_summary(found->factors);
    const label stage2 = found->b2_start ? label_of(", stage 2 from %" PRIu64 " to %" PRIu64,
                                                    found->b2_start, found->b2)
                         : found->b2     ? label_of(", B2 = %" PRIu64, found->b2)
                                         : (label){""};
    return label_of(" P-1, %s, B1 = %" PRIu64 "%s", factors.text, found->b1, stage2.text);
}

static bool finish(const pending_job *self, job_result *result, failure *why) {
    const pending_gcds *p = (const pending_gcds *)self;
    pminus1_finding found;
    bool has_b2 = false;
    if (!pminus1_find(p->work, &found, why) || !reaches_b2(p, &found, &has_b2, why)) return false;
    *result = (job_result){answer_of(&p->job, &found, has_b2),
                           json_pack("{sI}", "finished_b1", (json_int_t)found.b1),
                           summary_of(&found), .length = found.length};
    result_put_run(result, -1, &found.history, GERBICZ_CHECK);
    return true;
}

static bool is_decided(const pending_job *self) {
    return pminus1_is_decided(((const pending_gcds *)self)->work);
}

static void discard(pending_job *self) {
    pminus1_discard(((pending_gcds *)self)->work);
    free(self);
}

static run_outcome run_on_device(const job_context *context, pending_job **pending, failure *why) {
    const assignment *job = context->job;
    const claim *test = context->main_claim;
    const pminus1_input input = input_of(job);
    const pminus1_options options = {
        *context->options, .only_if_it_pays = test != NULL,
        .share_tested = test ? (double)checkpoints_latest(test) / job->modulus.exponent : 0};
    pminus1 *work = NULL;
    const run_outcome outcome =
        pminus1_run(context->claim, &input, context->run, &options, context->observer, &work, why);
    if (outcome != RUN_UNDECIDED) return outcome;
    pending_gcds *p = allocate(1, sizeof *p);
    *p = (pending_gcds){{{PMINUS1_JOB.name, job->modulus, 1, 1, .activity = "the gcd"},
                         is_decided,
                         finish,
                         discard},
                        work,
                        *job,
                        path_of("%s", context->results_file)};
    *pending = &p->public;
    return RUN_UNDECIDED;
}

/* Before a test, P-1 is left for later if the user wants that, or if only our own choice of bounds
 * cannot run. */
static run_outcome run(const job_context *context, job_result *result, pending_job **pending,
                       failure *why) {
    (void)result;
    const assignment *job = context->job;
    if (!context->main_claim) return run_on_device(context, pending, why);
    if (is_power_of_three(job->modulus)) return RUN_DECLINED;
    if (!context->options->factors_first) {
        log_note("P-1 factoring is still owed on %s; it is tested anyway, since pminus1_first is "
                 "turned off",
                 modulus_name(job->modulus).text);
        return RUN_DECLINED;
    }
    if (job->prior.has_bad_terms) {
        fail_input(why, "the bounds in front of the line must be as in B1=500000,B2=30000000; with "
                        "B1 from 2 to 1e9, and B2 up to 1e12");
        return RUN_FAILED;
    }
    const run_outcome outcome = run_on_device(context, pending, why);
    if (outcome != RUN_FAILED || !is_refusal(why->blame) || job->terms[B1_TERM] ||
        job->terms[B2_TERM])
        return outcome;
    log_note("P-1 on %s cannot run here, and the test goes on without it: %s",
             modulus_name(job->modulus).text, why->text);
    return RUN_DECLINED;
}

static void note_files(const assignment *job, json_t *notes) {
    const pminus1_input input = input_of(job);
    json_put_text(notes, "pminus1_name", pminus1_job_name(&input).text);
}

static bool remove_files(const claim *c, const json_t *notes, const run_options *options,
                         failure *why) {
    (void)options;
    if (notes)
        return pminus1_files_remove(c, json_text_in(notes, "pminus1_name"),
                                    (uint64_t)json_number_in(notes, "finished_b1"), why);
    auto_listing files = {0};
    return pminus1_files_list(c, &files, why) && files_remove(&files, why);
}

const job_kind PMINUS1_JOB = {
    .name = "P-1",
    .forms = (const line_form[]){{"Pfactor", read_pfactor, 0}, {"Pminus1", read_pminus1, 0}, {0}},
    .term_names = {"b1", "b2", "b2_start"},
    .takes_factors = true,
    .exponents = {.may_be_composite = true, .takes_plus_one = true},
    .seeks_factors = true,
    .check = check,
    .squarings = squarings,
    .run = run,
    .worktypes = {"P-1", "PM1"},
    .answers = answers,
    .file_prefix = "pm1",
    .kept_suffix = ".kept",
    .kept_reason = "it holds a stage 1 that you kept",
    .note_files = note_files,
    .list_files = pminus1_files_list,
    .remove_files = remove_files,
};
