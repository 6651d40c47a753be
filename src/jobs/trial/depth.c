#include "jobs/trial/depth.h"

#include "base/log.h"
#include "engine/measure.h"
#include "job/results_file.h"
#include "trial/search.h"

#include <math.h>

static const double TIMED_SECONDS = 0.3;

/* Whoever asks for this on a small exponent wants a factor, though the test would be quicker. */
static const double LEAST_WORTH_SECONDS = 10;

/* A result may begin above the last, where an assignment did: the levels between were done
 * elsewhere. */
static bool find_factored_bits(const job_context *context, uint32_t *bits, failure *why) {
    json_auto_t *results = results_of(context->results_file, 0, context->job->modulus, why);
    *bits = 0;
    EACH_JSON(result, results) {
        if (result_is_of(result, context->job->kind) && json_flag_in(result, "rangecomplete"))
            *bits = (uint32_t)fmax(*bits, fmin(json_number_in(result, "bithi"), MOST_FACTOR_BITS));
    }
    return results != NULL;
}

static bool time_test(const job_context *context, double *seconds, failure *why) {
    const modulus m = context->job->modulus;
    engine_request request = context->run->engine;
    request.problem = (engine_problem){.modulus = m, .skips_check = true};
    measurement each;
    auto_engine *e = context->run->open_engine(&request, why);
    if (!e || !engine_measure(e, TIMED_SECONDS, m.exponent, &each, why)) return false;
    *seconds = each.iteration_seconds * m.exponent;
    return true;
}

/* The level from b - 1 to b bits has a factor about one time in b. */
static uint32_t paying_depth(uint32_t p, double k_a_second, double worth_seconds) {
    uint32_t bits = 1;
    while (bits < MOST_FACTOR_BITS &&
           ldexp(0.5 / p, (int)bits) / k_a_second <= worth_seconds / (bits + 1))
        bits++;
    return bits;
}

bool depth_choose(const job_context *context, uint32_t *low, uint32_t *high, failure *why) {
    const uint32_t p = context->job->modulus.exponent, usual_level = 72;
    double test_seconds = 0;
    if (!find_factored_bits(context, low, why) || !time_test(context, &test_seconds, why))
        return false;
    AUTO_INTEGER(first);
    first_k_above(first, p, usual_level);
    auto_search *s = search_open(p, usual_level, &context->run->engine.preferences, why);
    if (!s || !search_for_a_time(s, first, TIMED_SECONDS, why)) return false;
    *high = paying_depth(p, search_speed(s), fmax(test_seconds, LEAST_WORTH_SECONDS));
    log_note("a test of %s would take %s on this device, so trial factoring pays up to %u bits",
             modulus_name(context->job->modulus).text, duration_text(test_seconds).text, *high);
    return true;
}
