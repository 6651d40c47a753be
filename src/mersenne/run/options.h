/* How a job is to be run, and what its caller hears meanwhile. */
#pragma once

#include "engine/request.h"
#include "mersenne/proof/storage.h"
#include "mersenne/sequence.h"

enum { CHOOSE_FOR_ME = -1 };

typedef struct {
    engine_opener *open_engine;
    engine_request engine; /* the exponent comes from the claim */

    int64_t shift;       /* at iteration 0, or CHOOSE_FOR_ME */
    uint32_t stop_after; /* an iteration, or 0 */
    uint32_t report_every;
    double least_report_seconds; /* a report that would come sooner after the last is left out */
    uint32_t save_every;         /* iterations, or 0; `save_seconds` holds either way */
    double save_seconds, host_check_seconds;
    double first_save_seconds; /* if not 0, a run saves so soon */
    const char *archive;       /* a folder for copies of all checkpoints, or NULL */

    int proof_power; /* or CHOOSE_FOR_ME */
    proof_storage points;
} run_options;

typedef struct {
    const char *name; /* of the job, or of the stage that it is in */
    modulus modulus;
    uint32_t iteration, last_iteration;
    uint32_t length;
    const char *device, *plan, *pci_address;
    double iteration_seconds;
    double roundoff; /* at the last report */
    test_history history;
    const char *activity; /* what holds up the iterations, or NULL */
    double activity_fraction;
    const char *background_check; /* the name of one that is running, or NULL */
    double iteration_squarings;   /* what an iteration of a stage costs; 0 for a test's */

    /* A job with no sequence counts something else than iterations, as "curve"; or with "", nothing
     * that people would. It may have several under way, which make up a part of what is left. */
    const char *unit;
    double under_way;
    const char *remark; /* with "", on its place and its speed; unless it has an activity */
} progress;

static inline double progress_fraction(const progress *now) {
    return (now->iteration + now->under_way) / now->last_iteration;
}

static inline double progress_seconds_left(const progress *now) {
    return now->iteration_seconds * (now->last_iteration - now->iteration - now->under_way);
}

typedef struct {
    uint64_t res64;
    double roundoff, seconds; /* the worst, and the time, since the last report */
    double iteration_seconds;
} interim;

/* Any of the functions may be NULL. */
typedef struct {
    void *context;
    void (*on_progress)(void *context, const progress *now); /* several times a second */
    void (*on_report)(void *context, const progress *now, const interim *residue);

    /* True to make way for other work. `reached` grows as the job goes on; `saved` is NULL for a
     * job with no sequence. */
    bool (*on_save)(void *context, uint32_t reached, const test_state *saved);
    bool (*on_stretch)(void *context); /* the same, several times a second */

    /* The run is ending, and its last save has failed. True, after a wait, to try that again. */
    bool (*on_unsaved)(void *context, const failure *why);
} run_observer;
