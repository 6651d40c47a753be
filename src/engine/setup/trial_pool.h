/* Trials of several plans at once. Building takes far longer than timing, and NVIDIA's compiler
 * builds one program at a time in each process. So helper processes build side by side, and time
 * one after another. */
#pragma once

#include "base/process.h"
#include "engine/device/trial.h"

/* A helper's first message. It either times plans, or only builds the kernels for the request. */
typedef struct {
    engine_request request; /* with no pointers */
    bool times_plans;
    plan_limits limits;
    unsigned device_number, hang_seconds; /* helper_start sets these */
} helper_order;

bool helper_start(child *helper, const device_info *device, helper_order order, failure *why);

enum { MOST_HELPERS = 12 };

typedef struct {
    child helpers[MOST_HELPERS]; /* the busy ones first */
    size_t count, busy;
    struct {
        device_plan plan;
        double started;
    } trials[MOST_HELPERS];
    double last_seconds; /* that a trial took from start to finish */
} trial_pool;

bool pool_open(trial_pool *pool, const device_info *device, const plan_limits *limits,
               uint32_t exponent, failure *why);
void pool_close(trial_pool *pool);

/* Has an idle helper, of which there must be one, build the plan. */
void pool_start(trial_pool *pool, const device_plan *plan);

/* Times the first plan to be built, of which there must be one. A helper that dies fails its plan,
 * and leaves the pool. */
trial_result pool_finish_one(trial_pool *pool, device_plan *plan);

/* A helper's side. It closes the session, which may have failed. */
void pool_serve(const child *parent, const helper_order *order, session *s);
