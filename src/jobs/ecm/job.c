#include "jobs/ecm/job.h"

#include "base/log.h"
#include "factoring/primes.h"
#include "job/fields.h"
#include "job/results_file.h"
#include "jobs/ecm/ecm.h"
#include "jobs/ecm/levels.h"
#include "mersenne/factors.h"

#include <inttypes.h>
#include <math.h>

/* A term that is 0 is chosen. At most one of the sigmas is given. */
enum { B1, B2, CURVES, SUYAMA_SIGMA, EDWARDS_SIGMA };
enum { USUAL_CURVES = 100 }; /* as in Prime95 */

static bool read_curves(const char *text, uint64_t *curves, failure *why) {
    return (parse_count(text, curves) && *curves >= 1 && *curves <= MOST_CURVES) ||
           fail_input(why, "the number of curves must be from 1 to %d, not '%.40s'", MOST_CURVES,
                      text);
}

static bool read_sigma(const char *text, uint64_t least, uint64_t *sigma, failure *why) {
    const uint64_t most = MOST_SIGMA - MOST_CURVES;
    return (parse_whole(text, sigma) && *sigma >= least && *sigma <= most) ||
           fail_input(why, "sigma must be a whole number from %d to 9.2e18, not '%.40s'",
                      LEAST_SIGMA, text);
}

/* 1,2,p,-1, B1 [, B2 [, curves [, sigma]]] */
static bool read_line(line_fields fields, assignment *job, failure *why) {
    uint64_t *terms = job->terms;
    if (!read_number_fields(fields, job, why) || !check_for_bare_factor(fields, 5, job, why))
        return false;
    if (fields.count < 5 || fields.count > 8)
        return fail_input(why, "an ECM line goes 1,2,p,-1,B1, and perhaps B2, the number of curves "
                               "and a sigma; " FACTORS_ADVICE);
    terms[CURVES] = USUAL_CURVES;
    if (!b1_parse(fields.text[4], &terms[B1], why) ||
        (fields.count > 5 && !b2_parse(fields.text[5], &terms[B2], why)) ||
        (fields.count > 6 && !read_curves(fields.text[6], &terms[CURVES], why)) ||
        (fields.count > 7 && !read_sigma(fields.text[7], 0, &terms[EDWARDS_SIGMA], why)))
        return false;
    if (terms[B2] == 0) terms[B2] = USUAL_B2_TO_B1 * terms[B1];
    if (terms[EDWARDS_SIGMA] < LEAST_SIGMA) terms[EDWARDS_SIGMA] = 0;
    if (terms[EDWARDS_SIGMA]) terms[CURVES] = 1;
    return true;
}

bool ecm_read_options(const char *b1, const char *b2, const char *curves, const char *sigma,
                      assignment *job, failure *why) {
    uint64_t *terms = job->terms;
    if ((b1 && !b1_parse(b1, &terms[B1], why)) || (b2 && !b2_parse(b2, &terms[B2], why)) ||
        (curves && !read_curves(curves, &terms[CURVES], why)) ||
        (sigma && !read_sigma(sigma, LEAST_SIGMA, &terms[SUYAMA_SIGMA], why)))
        return false;
    if (b2 && terms[B2] == 0) terms[B2] = NO_STAGE2;
    if (!curves && (sigma || b1)) terms[CURVES] = sigma ? 1 : USUAL_CURVES;
    return true;
}

static bool check(const assignment *job, const run_options *options, failure *why) {
    (void)job;
    return !options->stop_after ||
           fail_input(why, "ECM counts curves, not iterations; drop --iterations");
}

/* Both stages together take about 12 products for each bit of stage 1. */
static uint32_t squarings(const assignment *job) {
    const ecm_level first = level_after(NULL);
    const double b1 = (double)(job->terms[B1] ? job->terms[B1] : first.b1);
    const double curves = (double)(job->terms[CURVES] ? job->terms[CURVES] : first.curves);
    return (uint32_t)fmin(12 * EXPONENT_BITS_PER_B1 * b1 * curves, UINT32_MAX);
}

/* Any result under its id ends an assignment. With no id, it must be of such a job: more curves
 * with other bounds are no answer. */
static bool answers(const json_t *result, const assignment *job) {
    const uint64_t *terms = job->terms;
    const double b1 = json_number_in(result, "b1"), b2 = fmax(b1, json_number_in(result, "b2"));
    if (job->id[0] || result_has_factor(result)) return true;
    return (!terms[B1] || b1 == (double)terms[B1]) &&
           (!terms[B2] || b2 == fmax(b1, (double)terms[B2])) &&
           (!terms[CURVES] || json_number_in(result, "curves") == (double)terms[CURVES]);
}

static bool find_level(const job_context *context, ecm_level *level, failure *why) {
    json_auto_t *results = results_of(context->results_file, 0, context->job->modulus, why);
    json_auto_t *ours = json_array();
    EACH_JSON(result, results) {
        if (result_is_of(result, &ECM_JOB)) json_array_append(ours, result);
    }
    *level = level_after(ours);
    return results != NULL;
}

static ecm_order order_of(const assignment *job, ecm_level level) {
    const uint64_t *terms = job->terms, b1 = terms[B1] ? terms[B1] : level.b1;
    return (ecm_order){{b1, LARGER(b1, terms[B2] ? terms[B2] : USUAL_B2_TO_B1 * b1)},
                       terms[CURVES] ? (uint32_t)terms[CURVES] : level.curves,
                       terms[EDWARDS_SIGMA] ? ATKIN_MORAIN : SUYAMA,
                       terms[EDWARDS_SIGMA] + terms[SUYAMA_SIGMA]};
}

static label bounds_text(bounds b) {
    return b.b2 > b.b1 ? label_of("B1 = %" PRIu64 ", B2 = %" PRIu64, b.b1, b.b2)
                       : label_of("B1 = %" PRIu64, b.b1);
}

static label curves_text(uint32_t curves) {
    return label_of("%u curve%s", curves, curves == 1 ? "" : "s");
}

static void announce(modulus m, const ecm_order *order) {
    const uint32_t digits = level_digits(order->bounds.b1);
    log_note("ECM on %s: %s with %s%s", modulus_name(m).text, curves_text(order->curves).text,
             bounds_text(order->bounds).text,
             digits ? label_of(", which seeks factors of up to about %u digits", digits).text : "");
}

typedef struct {
    pending_job public;
    ecm *work;
    ecm_order order;
    assignment job;
} pending_gcds;

/* A factor from stage 1 says nothing of B2. */
static bounds bounds_reached(const ecm_order *order, const ecm_finding *found) {
    return (bounds){order->bounds.b1, found->stage == 1 ? order->bounds.b1 : order->bounds.b2};
}

static json_t *answer_of(const assignment *job, const ecm_order *order, const ecm_finding *found) {
    const bounds reached = bounds_reached(order, found);
    json_t *answer = json_object();
    json_put_text(answer, "status", found->stage ? "F" : "NF");
    number_put(answer, job->modulus);
    json_put_text(answer, "worktype", ECM_JOB.worktypes[0]);
    if (found->stage) json_put(answer, "factors", factors_json(found->factors.text));
    json_put(answer, "b1", json_integer((json_int_t)reached.b1));
    if (reached.b2 > reached.b1) json_put(answer, "b2", json_integer((json_int_t)reached.b2));
    json_t *curve = answer;
    if (order->family == ATKIN_MORAIN) json_put(answer, "Edwards", curve = json_object());
    if (found->stage) {
        json_put(curve, "sigma", json_integer((json_int_t)found->sigma));
        json_put(answer, "stage", json_integer(found->stage));
    }
    json_put(answer, "curves", json_integer(found->curves));
    if (job->factors[0]) json_put(answer, "known-factors", factors_json(job->factors));
    return answer;
}

static label summary_of(const ecm_order *order, const ecm_finding *found) {
    const label lucky =
        label_of(", %ssigma = %" PRIu64 " in stage %u",
                 order->family == ATKIN_MORAIN ? "Edwards " : "", found->sigma, found->stage);
    return label_of(" ECM, %s, %s, %s%s", factors_summary(found->factors.text).text,
                    curves_text(found->curves).text, bounds_text(bounds_reached(order, found)).text,
                    found->stage ? lucky.text : "");
}

static bool finish(const pending_job *self, job_result *result, failure *why) {
    const pending_gcds *p = (const pending_gcds *)self;
    ecm_finding found;
    if (!ecm_find(p->work, &found, why)) return false;
    *result = (job_result){answer_of(&p->job, &p->order, &found), json_object(),
                           summary_of(&p->order, &found), .length = found.length};
    result_put_run(result, -1, &found.history, "off-curve");
    return true;
}

static bool is_decided(const pending_job *self) {
    return ecm_is_decided(((const pending_gcds *)self)->work);
}

static void discard(pending_job *self) {
    ecm_discard(((pending_gcds *)self)->work);
    free(self);
}

static run_outcome run(const job_context *context, job_result *result, pending_job **pending,
                       failure *why) {
    (void)result;
    const assignment *job = context->job;
    ecm_level level = {0};
    if (!job->terms[B1] && !find_level(context, &level, why)) return RUN_FAILED;
    ecm_order order = order_of(job, level);
    ecm *work = ecm_open(context, &order, why);
    if (!work) return RUN_FAILED;
    announce(job->modulus, &order);
    const run_outcome outcome = ecm_run(work, why);
    if (outcome != RUN_UNDECIDED) {
        ecm_discard(work);
        return outcome;
    }
    pending_gcds *p = allocate(1, sizeof *p);
    *p = (pending_gcds){
        {{ECM_JOB.name, job->modulus, 1, 1, .activity = "the gcds"}, is_decided, finish, discard},
        work,
        order,
        *job};
    *pending = &p->public;
    return RUN_UNDECIDED;
}

const job_kind ECM_JOB = {
    .name = "ECM",
    .forms = (const line_form[]){{"ECM2", read_line, 0}, {"ECM", read_line, 0}, {0}},
    .term_names = {"b1", "b2", "curves", "sigma", "edwards_sigma"},
    .takes_factors = true,
    .exponents = {.may_be_composite = true, .takes_plus_one = true},
    .seeks_factors = true,
    .check = check,
    .squarings = squarings,
    .run = run,
    .worktypes = {"ECM"},
    .answers = answers,
    .file_prefix = "ecm",
    .note_files = saved_work_note,
    .list_files = saved_work_list,
    .remove_files = saved_work_remove,
};
