/* One run of a sequence: what the driver's files share, and what it offers the sequences. */
#pragma once

#include "mersenne/computation.h"
#include "mersenne/run/background_check.h"
#include "mersenne/run/options.h"
#include "mersenne/run/retries.h"
#include "mersenne/run/saver.h"

/* The time of an iteration, by the clock. Begin with a zeroed one. Older iterations fade away. */
typedef struct {
    double seconds, iterations;
} speed_meter;

void speed_add(speed_meter *meter, double seconds, uint32_t iterations);

struct runner {
    const claim *claim;
    const assignment *job;
    const run_options *options;
    const run_observer *observer;
    failure *why;

    test_state start; /* iteration 0 */
    test_state good;  /* the latest with no known fault; its history is always up to date */
    bool good_is_verified;
    bool is_called_away;
    point_store points;
    saver saver;
    double last_save;

    engine *engine;
    engine_kind confirming_kind; /* while a prime is being confirmed, the kind that stands in */

    /* checks.c */
    background_check *check;
    uint32_t check_iteration; /* of the last that was started */
    double last_check;

    /* recover.c */
    failure_streak faults, failed_checks;
    roundoff_record roundoffs;
    slow_plan slow_plan;

    /* Progress. */
    double timed_until; /* the history counts the time up to here */
    speed_meter speed;
    uint32_t reported; /* the iteration of the last report */
    interim last_stretch;
};

bool runner_open_engine(runner *r);
void runner_save(runner *r); /* `good`, in the background */
progress runner_progress(runner *r);
void runner_show(const runner *r, const progress *now);
void runner_report(runner *r, uint32_t iteration); /* with `last_stretch` */
computation runner_computation(runner *r);
bool runner_is_called_away(runner *r); /* whether the observer has asked it to make way */
