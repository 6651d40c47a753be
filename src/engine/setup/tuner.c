#include "engine/setup/tuner.h"

#include "base/clock.h"
#include "engine/arithmetic/lengths.h"
#include "engine/device/start.h"
#include "engine/plan/planner.h"
#include "engine/setup/timed_plans.h"
#include "engine/setup/trial_pool.h"

#include <math.h>
#include <string.h>

enum { LENGTHS_TRIED = 3, SHAPES_FOR_EACH_PASS = 8, FINALISTS = 3 };
enum { STAGGER_STEP = 4, MOST_STAGGER = 16 };
static const double SHARE_FOR_SHORTLIST = 0.45;

typedef struct {
    device_plan plan;
    double seconds;
} timing;

typedef struct {
    const engine_request *request;
    const device_info *device;
    const plan_limits *limits;
    tuning_observer *observer;
    double deadline;
    trial_pool pool;
    shortlist proposed;
    size_t next_proposed;
    timing *timings; /* fastest first */
    size_t count;
    failure *why;
} contest;

static void finish_one(contest *c) {
    device_plan plan;
    const trial_result result = pool_finish_one(&c->pool, &plan);
    if (c->observer)
        c->observer(plan_text(&plan).text, plan_length(&plan), result.seconds,
                    isinf(result.seconds) ? &result.why : NULL);
    if (isinf(result.seconds)) *c->why = result.why;
    c->timings = grow(c->timings, c->count, sizeof(timing));
    size_t place = c->count++;
    for (; place > 0 && c->timings[place - 1].seconds > result.seconds; place--)
        c->timings[place] = c->timings[place - 1];
    c->timings[place] = (timing){plan, result.seconds};
}

static bool is_entered(const contest *c, const device_plan *plan) {
    const label text = plan_text(plan);
    for (size_t i = 0; i < c->count + c->pool.busy; i++) {
        const device_plan *other =
            i < c->count ? &c->timings[i].plan : &c->pool.trials[i - c->count].plan;
        if (strcmp(text.text, plan_text(other).text) == 0) return true;
    }
    return false;
}

/* Time is kept for one more trial, and as much again for checking the winner. */
static bool can_go_on(const contest *c) {
    return c->pool.count > 0 &&
           (c->count == 0 || clock_seconds() + 2 * c->pool.last_seconds < c->deadline);
}

/* Returns once some helper is idle again. */
static void enter(contest *c, const device_plan *plan) {
    if (!can_go_on(c) || is_entered(c, plan)) return;
    pool_start(&c->pool, plan);
    while (c->pool.busy > 0 && c->pool.busy == c->pool.count) finish_one(c);
}

static void propose(contest *c, uint32_t words) {
    const arithmetic *numbers = arithmetic_of(c->request->preferences.kind);
    planner_propose_hybrids(numbers, words, c->request, c->limits, &c->proposed);
    for (int i = 0; i < LENGTHS_TRIED && words &&
                    length_min_exponent(words) <= c->request->problem.modulus.exponent;
         i++) {
        if (c->limits->ptx_generation) {
            planner_propose(numbers, PLAN_RESIDENT, words, c->limits, &c->proposed);
            planner_propose(numbers, PLAN_PIPELINED, words, c->limits, &c->proposed);
        }
        if (c->limits->is_gpu) planner_propose(numbers, PLAN_FUSED, words, c->limits, &c->proposed);
        if (!c->limits->ptx_generation)
            planner_propose(numbers, PLAN_PORTABLE, words, c->limits, &c->proposed);
        words = length_after(numbers, words);
    }
}

static bool enter_next_proposed(contest *c) {
    if (!can_go_on(c) || c->next_proposed == c->proposed.count) return false;
    enter(c, &c->proposed.entries[c->next_proposed++].plan);
    return true;
}

static bool has_trial_since_before(const contest *c, double time) {
    for (size_t i = 0; i < c->pool.busy; i++) {
        if (c->pool.trials[i].started <= time) return true;
    }
    return false;
}

/* Meanwhile, idle helpers go on with the shortlist. */
static void finish_entered(contest *c) {
    for (const double now = clock_seconds(); has_trial_since_before(c, now);) {
        if (!enter_next_proposed(c)) finish_one(c);
    }
}

static void enter_other_shapes(contest *c, device_plan best, pass_kind kind) {
    shortlist list = {0};
    planner_vary(&best, kind, c->limits, &list);
    for (size_t i = 0; i < SMALLER(list.count, SHAPES_FOR_EACH_PASS); i++)
        enter(c, &list.entries[i].plan);
}

static void enter_flipped(contest *c, const device_plan *plan, bool *mark) {
    *mark = !*mark;
    if (!plan_fault(plan) && plan_fits(plan, c->limits)) enter(c, plan);
    *mark = !*mark;
}

/* The model knows little of the marks, so they are timed. With three axes, the rows never
 * prefetch. */
static void enter_other_marks(contest *c, device_plan plan, pass_kind kind) {
    pass_shape *pass = plan_pass(&plan, kind);
    if (kind == COLUMN_PASS && pass->width < LINE_ELEMENTS)
        enter_flipped(c, &plan, &pass->interleaves);
    if (!plan_is_streaming(&plan, c->limits) || kind == MIDDLE_PASS) return;
    if (kind == COLUMN_PASS || !plan_has_middle(&plan)) enter_flipped(c, &plan, &pass->prefetch);
    enter_flipped(c, &plan, &pass->staggers_warps);
    if (pass->is_persistent) enter_flipped(c, &plan, &pass->is_persistent);
    for (pass->stagger = 0; pass->stagger <= MOST_STAGGER; pass->stagger += STAGGER_STEP)
        enter(c, &plan);
}

/* The passes hardly affect each other, so each is improved in turn. */
static void refine(contest *c, void (*enter_variants)(contest *, device_plan, pass_kind)) {
    for (pass_kind kind = 0; c->limits->is_gpu && kind < PASS_KINDS && c->count > 0; kind++) {
        if (kind == MIDDLE_PASS && !plan_has_middle(&c->timings[0].plan)) continue;
        enter_variants(c, c->timings[0].plan, kind);
        finish_entered(c);
    }
}

static bool choose_winner(contest *c, device_plan *winner) {
    for (size_t i = 0; i < SMALLER(c->count, FINALISTS) && !isinf(c->timings[i].seconds); i++) {
        const device_plan *plan = &c->timings[i].plan;
        auto_engine *e = device_engine_start(c->request, c->device, c->limits, plan,
                                             &(engine_report){0}, c->why);
        if (e) {
            *winner = *plan;
            return true;
        }
        if (c->observer) c->observer(plan_text(plan).text, plan_length(plan), INFINITY, c->why);
    }
    return false;
}

bool tuner_run(const engine_request *request, const device_info *device, const plan_limits *limits,
               uint32_t words, double seconds, tuning_observer *observer, device_plan *best,
               failure *why) {
    const double start = clock_seconds();
    contest c = {request,   device, limits, observer, start + SHARE_FOR_SHORTLIST * seconds,
                 .why = why};
    if (!pool_open(&c.pool, device, limits, request->problem.modulus.exponent, why)) return false;
    fail_input(why, "no plan fits; drop -threads or --local-memory");
    propose(&c, words);
    if (best->threads) enter(&c, best);
    while (enter_next_proposed(&c)) continue;
    c.deadline = start + seconds;
    finish_entered(&c);
    refine(&c, enter_other_shapes);
    refine(&c, enter_other_marks);
    while (limits->is_gpu && enter_next_proposed(&c)) continue;
    while (c.pool.busy > 0) finish_one(&c);
    pool_close(&c.pool);
    const bool has_winner = choose_winner(&c, best);
    free(c.timings);
    return has_winner && timed_plan_remember(request, device, limits, words, best, why);
}
