#include "jobs/pminus1/pminus1.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/stop.h"
#include "factoring/export.h"
#include "jobs/pminus1/stage1.h"
#include "jobs/pminus1/stage2.h"
#include "mersenne/store/checkpoints.h"

#include <inttypes.h>
#include <math.h>

/* A gcd that ends so soon is not worth starting other work beside. */
static const double QUICK_GCD_SECONDS = 0.05;

/* Nobody compares the residues of a stage, so its lines need not fall on fixed steps. */
static const double LEAST_REPORT_SECONDS = 10;

struct pminus1 {
    bounds bounds;
    uint64_t above; /* stage 2 takes the primes after it */
    stage1_result stage1;
    test_result stage2; /* its length is 0 unless it has run */
    factor_search *first, *second;
};

typedef struct {
    const claim *claim;
    const pminus1_input *input;
    const run_observer *observer;
    run_options options;
    failure *why;
} stage_setting;

/* Lines and saves come after as much work as in a test. */
static uint32_t in_iterations_of(const sequence *stage, uint32_t squarings) {
    if (!stage->batch || !squarings) return squarings;
    return (uint32_t)fmax(1, squarings / stage->iteration_squarings / stage->batch) * stage->batch;
}

static run_outcome run_stage(const stage_setting *s, const sequence *stage, label prefix,
                             test_result *result) {
    claim own = *s->claim;
    run_options options = s->options;
    own.prefix = prefix;
    options.shift = 0;
    options.least_report_seconds = options.save_every ? 0 : LEAST_REPORT_SECONDS;
    options.report_every = in_iterations_of(stage, options.report_every);
    options.save_every = in_iterations_of(stage, options.save_every);
    return run_test(&own, stage, NULL, &options, s->observer, result, s->why);
}

/* Sets the result to the one for this B1, or to a kept one that is worth extending, or to none. */
static bool find_stage1(const claim *c, uint64_t b1, stage1_result *result, failure *why) {
    if (!stage1_result_read(c, stage1_result_file(c, b1).text, b1, result, why)) return false;
    for (uint64_t kept = b1 + 1; !result->b1;) {
        if (!stage1_find_kept(c, kept - 1, &kept, why)) return false;
        if (!kept || !stage1_should_extend(kept, b1)) break;
        const path file = stage1_kept_file(c, kept);
        if (!stage1_result_read(c, file.text, kept, result, why)) return false;
        if (result->b1) log_note("going on from %s", file.text);
    }
    if (!result->b1) result->history = (test_history){0};
    return true;
}

static run_outcome run_stage1(stage_setting s, uint64_t b1, stage1_result *result) {
    const claim *c = s.claim;
    const label prefix = stage1_prefix(c, result->b1, b1);
    stage1 stage;
    test_result ended;
    stop_allow_exit();
    const bool is_open = stage1_open(&stage, c->modulus, result->b1, b1, result->value, s.why);
    stop_forbid_exit();
    s.options.engine.problem.slots = STAGE1_SLOTS;
    const run_outcome outcome =
        is_open ? run_stage(&s, &stage.sequence, prefix, &ended) : RUN_FAILED;
    stage1_close(&stage);
    if (outcome != RUN_FINISHED) return outcome;

    result->b1 = b1;
    result->length = ended.length;
    result->history.least_length = ended.history.least_length;
    history_add(&result->history, &ended.history);
    log_note("stage 1 of %s took %s, and ends with 0x%016" PRIx64, modulus_name(c->modulus).text,
             duration_text(ended.history.seconds).text, residue_low_bits(result->value));
    claim own = *c;
    own.prefix = prefix;
    return stage1_result_write(c, stage1_result_file(c, b1).text, result, s.why) &&
                   checkpoints_clear(&own, s.why)
               ? RUN_FINISHED
               : RUN_FAILED;
}

static bool plan_stage2(const stage_setting *s, const budget *b, bounds chosen, stage2_plan *plan) {
    const uint64_t above = bounds_stage2_above(&s->input->factoring, chosen);
    if (!stage2_find_begun(s->claim, b, chosen.b1, above, chosen.b2, plan, s->why)) return false;
    if (isinf(plan->seconds)) *plan = budget_best(b, chosen.b1, above, chosen.b2);
    if (isinf(plan->seconds)) {
        return budget_check_memory(b, true, s->why) &&
               fail_job(
                   s->why,
                   "no stage 2 reaches B2 = %" PRIu64
                   " with this B1 and this much device memory; lower B2, or raise one of those",
                   chosen.b2);
    }
    log_note("stage 2 of %s is by %s, with D = %u and %u stored values in %s; it takes about %s",
             modulus_name(s->input->modulus).text, method_name(plan->grid.method), plan->grid.d,
             grid_slots(&plan->grid), size_text(plan->bytes).text,
             duration_text(plan->seconds).text);
    return true;
}

static void wait_briefly(const factor_search *search) {
    for (const double start = clock_seconds();
         !search_is_done(search) && clock_seconds() - start < QUICK_GCD_SECONDS;)
        clock_sleep(0.0005);
}

static run_outcome run_stage2(stage_setting s, const budget *b, pminus1 *p) {
    stage2_plan plan;
    if (!plan_stage2(&s, b, p->bounds, &plan)) return RUN_FAILED;
    const label prefix = stage2_prefix(s.claim, p->bounds.b1, &plan.grid);
    stage2 stage;
    stage2_open(&stage, &plan.grid, &plan.each, p->stage1.value, p->first);
    s.options.stop_after = 0;
    s.options.engine.problem.slots = grid_slots(&plan.grid);
    s.options.engine.problem.terms = grid_terms(&plan.grid);
    const run_outcome outcome = run_stage(&s, &stage.sequence, prefix, &p->stage2);
    if (outcome == RUN_FINISHED) {
        log_note("stage 2 of %s took %s", modulus_name(s.input->modulus).text,
                 duration_text(p->stage2.history.seconds).text);
        p->second = search_start(s.input, stage.accumulator, 0, p->bounds.b1, p->bounds.b2);
        wait_briefly(p->second);
    }
    stage2_close(&stage);
    return outcome == RUN_MADE_WAY && search_has_found(p->first) ? RUN_FINISHED : outcome;
}

static bool export_stage1(const stage_setting *s, const char *file, const stage1_result *result,
                          bool is_old) {
    AUTO_INTEGER(cofactor);
    AUTO_INTEGER(x);
    cofactor_value(cofactor, s->input->modulus, s->input->factors);
    mpz_mod(x, result->value, cofactor);
    text_builder out = {0};
    export_power(&out,
                 &(export_subject){s->input->modulus, s->input->factors, cofactor, result->b1}, x);
    auto_free char *line = text_end(&out);
    return export_append(file, line, is_old, s->why);
}

static run_outcome run_stages(const stage_setting *s, const budget *b, const job_options *options,
                              pminus1 *p) {
    const uint64_t b1 = p->bounds.b1;
    if (!find_stage1(s->claim, b1, &p->stage1, s->why)) return RUN_FAILED;
    const bool is_old = p->stage1.b1 == b1;
    const run_outcome outcome = is_old ? RUN_FINISHED : run_stage1(*s, b1, &p->stage1);
    if (outcome != RUN_FINISHED) return outcome;
    if (options->export_file && !export_stage1(s, options->export_file, &p->stage1, is_old))
        return RUN_FAILED;
    if (options->keeps_stage1 &&
        !stage1_result_write(s->claim, stage1_kept_file(s->claim, b1).text, &p->stage1, s->why))
        return RUN_FAILED;

    p->first = search_start(s->input, p->stage1.value, 1, b1, 0);
    wait_briefly(p->first);
    return search_has_found(p->first) || !bounds_have_stage2(&s->input->factoring, p->bounds)
               ? RUN_FINISHED
               : run_stage2(*s, b, p);
}

run_outcome pminus1_run(const claim *c, const pminus1_input *input, const run_options *run,
                        const pminus1_options *options, const run_observer *observer,
                        pminus1 **pending, failure *why) {
    preparation ready;
    *pending = NULL;
    if (!pminus1_prepare(c, input, run, options, observer, &ready, why)) return RUN_FAILED;
    if (!ready.pays) return RUN_FINISHED;

    pminus1 *p = allocate(1, sizeof *p);
    *p = (pminus1){ready.bounds, .above = bounds_stage2_above(&input->factoring, ready.bounds)};
    mpz_init(p->stage1.value);
    stage_setting setting = {c, input, observer, *run, why};
    setting.options.engine = ready.budget.request;
    const run_outcome outcome = run_stages(&setting, &ready.budget, &options->chosen, p);
    if (outcome != RUN_FINISHED) {
        pminus1_discard(p);
        return outcome;
    }
    *pending = p;
    return RUN_UNDECIDED;
}

bool pminus1_is_decided(const pminus1 *p) {
    return search_has_found(p->first) ||
           (search_is_done(p->first) && (!p->second || search_is_done(p->second)));
}

bool pminus1_find(const pminus1 *p, pminus1_finding *found, failure *why) {
    const bool counts_stage2 = p->second && !search_has_found(p->first);
    const factor_search *last = counts_stage2 ? p->second : p->first;
    *found =
        (pminus1_finding){.factors = search_factors(last),
                          .b1 = p->bounds.b1,
                          .b2 = counts_stage2 ? p->bounds.b2 : 0,
                          .b2_start = counts_stage2 && p->above > p->bounds.b1 ? p->above + 1 : 0,
                          .length = counts_stage2 ? p->stage2.length : p->stage1.length,
                          .history = p->stage1.history};
    history_add(&found->history, &p->stage2.history);
    return search_check(p->first, why) && search_check(last, why);
}

void pminus1_discard(pminus1 *p) {
    if (!p) return;
    search_discard(p->first);
    search_discard(p->second);
    mpz_clear(p->stage1.value);
    free(p);
}
