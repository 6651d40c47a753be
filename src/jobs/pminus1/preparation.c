#include "jobs/pminus1/preparation.h"

#include "base/log.h"
#include "base/stop.h"
#include "engine/factoring.h"
#include "jobs/pminus1/stage1.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* Whoever asks for P-1 on a small exponent wants a factor, though the test would be quicker. */
static const double LEAST_WORTH_SECONDS = 10;

/* With less than this share of the memory that it was chosen for, a B2 may cost far too much. */
static const double ENOUGH_MEMORY_SHARE = 0.75;

static bool measure(const claim *c, const pminus1_input *input, const run_options *run,
                    const run_observer *observer, budget *b, failure *why) {
    engine_request request = b->request;
    request.problem.registers = STAGE1_REGISTERS;
    request.problem.slots = LEAST_SLOTS;
    request.problem.skips_check = true; /* so that stage 1 finds its kernels built */
    request.problem.squarings_ahead =
        bounds_rough_squarings(input->modulus.exponent, &input->factoring);
    if (observer->on_progress)
        observer->on_progress(observer->context, &(progress){"P-1", c->modulus, 0, 1,
                                                             .activity = "timing the device"});
    stop_allow_exit();
    engine *e = run->open_engine(&request, why);
    const bool measured = e && costs_measure(e, &b->costs, why);
    if (measured) b->request.preferences.kind = e->about.kind;
    engine_close(e);
    stop_forbid_exit();
    return measured && budget_find_sizes(b, why);
}

static void announce(const pminus1_input *input, bounds chosen) {
    const uint64_t above = bounds_stage2_above(&input->factoring, chosen);
    const label stage2 =
        chosen.b2 <= above  ? label_of("no stage 2")
        : above > chosen.b1 ? label_of("stage 2 from %" PRIu64 " to %" PRIu64, above + 1, chosen.b2)
                            : label_of("B2 = %" PRIu64, chosen.b2);
    log_note("P-1 on %s with B1 = %" PRIu64
             " and %s: the chance of a factor is %.2f%%, %s none below 2^%g",
             modulus_name(input->modulus).text, chosen.b1, stage2.text,
             100 * bounds_chance(input, chosen).both,
             input->factoring.factored_bits > 0 ? "with" : "supposing",
             bounds_factored_bits(input));
}

/* A stage 2 that was asked for must fit. One that is left open need not. */
static bool needs_stage2(const factoring_request *request) {
    return request->b2 > NO_STAGE2 &&
           bounds_have_stage2(request, (bounds){request->b1, request->b2});
}

/* Whether bounds that this job began with will still do. */
static bool check_begun(const claim *c, const pminus1_input *input, const budget *b,
                        begun_bounds begun, bool *will_do, failure *why) {
    const bounds chosen = begun.bounds;
    const uint64_t above = bounds_stage2_above(&input->factoring, chosen);
    stage2_plan saved;
    *will_do = input->factoring.b2 || chosen.b2 <= above;
    if (*will_do) return true;
    if (!stage2_find_begun(c, b, chosen.b1, above, chosen.b2, &saved, why)) return false;
    *will_do = isfinite(saved.seconds) ||
               ((double)b->memory.total >= ENOUGH_MEMORY_SHARE * (double)begun.memory &&
                isfinite(budget_best(b, chosen.b1, above, chosen.b2).seconds));
    return true;
}

static bool choose(const claim *c, const pminus1_input *input, const pminus1_options *options,
                   preparation *ready, failure *why) {
    pminus1_input asked = *input;
    factoring_request *request = &asked.factoring;
    begun_bounds begun;
    for (size_t i = 0; (begun = begun_bounds_read(c, input, i)).bounds.b1; i++) {
        bool will_do = false;
        if (!check_begun(c, input, &ready->budget, begun, &will_do, why)) return false;
        ready->bounds = begun.bounds;
        if (will_do) return true;
        request->b1 = begun.bounds.b1; /* so that stage 1 is not lost */
    }
    if (ready->bounds.b2 != request->b2)
        log_note("B2 = %" PRIu64
                 " was chosen for more device memory than there is now, and is chosen again",
                 ready->bounds.b2);
    if (request->tests_saved > 0)
        request->tests_saved = fmax(request->tests_saved - options->share_tested, DBL_MIN);

    uint64_t kept = 0;
    double gain = 0;
    if (!stage1_find_kept(c, request->b1 ? request->b1 : MOST_B1, &kept, why)) return false;
    ready->bounds = bounds_choose(&asked, &ready->budget, kept,
                                  options->only_if_it_pays ? 0 : LEAST_WORTH_SECONDS, &gain);
    ready->pays = gain > 0 || !options->only_if_it_pays || request->b1 || request->b2;
    return true;
}

bool pminus1_prepare(const claim *c, const pminus1_input *input, const run_options *run,
                     const pminus1_options *options, const run_observer *observer,
                     preparation *ready, failure *why) {
    const factoring_request *request = &input->factoring;
    *ready = (preparation){{.request = run->engine, .method = options->chosen.stage2_method},
                           {request->b1, request->b2},
                           true};
    budget *b = &ready->budget;
    b->request.problem.modulus = input->modulus;
    const bool is_open = !request->b1 || !request->b2, has_stage2 = needs_stage2(request);
    if (!engine_memory_find(&b->request, options->chosen.memory_limit, &b->memory, why) ||
        !budget_find_sizes(b, why) || !budget_check_memory(b, has_stage2, why))
        return false;
    if ((is_open || has_stage2) &&
        !(measure(c, input, run, observer, b, why) && budget_check_memory(b, has_stage2, why)))
        return false;
    if (is_open && !choose(c, input, options, ready, why)) return false;
    if (!ready->pays) return true;
    announce(input, ready->bounds);
    return begun_bounds_add(c, input, (begun_bounds){ready->bounds, b->memory.total}, why);
}
