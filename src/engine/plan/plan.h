/* A plan: how one transform length is laid out and run on a device. */
#pragma once

#include "engine/arithmetic/arithmetic.h"
#include "engine/plan/limits.h"

enum { LINE_ELEMENTS = 8 }; /* of 16 bytes, in a line of the cache */

/* From the form that asks least of a device to the fastest. */
typedef enum {
    PLAN_PORTABLE,  /* the column pass is split at the carries, so no group waits for another */
    PLAN_FUSED,     /* a launch for each pass; a group waits for its neighbour's carries */
    PLAN_PIPELINED, /* the same with a third axis, whose passes share the rows' launch */
    PLAN_RESIDENT,  /* many iterations a launch; all groups stay on the chip */
} plan_form;

typedef struct {
    radices stages;
    uint32_t width;      /* columns that a group takes at once; for rows, pairs */
    uint32_t parts;      /* in which a number goes through the tile (kernels/transform/tile.cl) */
    bool unpadded;       /* the tile is smaller, at the cost of bank conflicts */
    uint32_t warps;      /* that run the later stages with a barrier of their own; 0 for all */
    bool interleaves;    /* mirrored rows share cache lines (kernels/transform/interleave.cl) */
    bool prefetch;       /* the next task's data is fetched into the cache meanwhile */
    bool staggers_warps; /* they leave a barrier one after another (kernels/vendor/stagger.cl) */
    bool is_persistent;  /* groups stay for task after task, in any form; only for the columns */
    uint32_t stagger;    /* thousands of cycles over which the groups start (stagger.cl) */
} pass_shape;

typedef struct {
    const arithmetic *numbers;
    plan_form form;
    uint32_t threads;
    uint32_t groups_per_unit;
    pass_shape columns, middle, rows; /* middle.width is 0 if two axes are enough */

    /* A plan is chosen alike for 2^p - 1 and 2^p + 1. These are set once it is known for which. */
    bool is_negacyclic;
    uint32_t wide_prime; /* of the exact check, or 0 for the usual one */
} device_plan;

static inline bool has_form(const arithmetic *numbers, plan_form form) {
    return numbers->resident_model || form <= PLAN_FUSED;
}

static inline const plan_model *model_of(const arithmetic *numbers, plan_form form) {
    return form == PLAN_RESIDENT ? numbers->resident_model : &numbers->model;
}

static inline bool plan_has_middle(const device_plan *plan) { return plan->middle.width > 0; }
bool plan_is_streaming(const device_plan *plan, const plan_limits *limits); /* past the cache */
uint32_t plan_length(const device_plan *plan);
uint32_t plan_row_count(const device_plan *plan);
size_t plan_spectrum_bytes(const device_plan *plan);
uint32_t plan_row_records(const device_plan *plan); /* of twiddles */
uint64_t plan_row_twiddle_bytes(const device_plan *plan);
uint32_t plan_span(const device_plan *plan);       /* the number of columns */
uint32_t plan_first_word(const device_plan *plan); /* the position of word 0 in the matrix */
uint32_t plan_bands(const device_plan *plan);
uint32_t plan_row_pairs(const device_plan *plan);
uint32_t plan_slab_row_tasks(const device_plan *plan);
uint32_t plan_row_tasks(const device_plan *plan);
uint32_t plan_middle_bands(const device_plan *plan);
uint32_t plan_slabs(const device_plan *plan); /* kernels/passes/pairs.cl */
uint32_t plan_concurrent_groups(const device_plan *plan, const plan_limits *limits);

/* Whether the groups of a column pass can all wait for each other. If not, it has one more task
 * than bands (kernels/forms/handoff.cl). */
bool runs_all_bands_at_once(plan_form form, uint32_t bands, uint32_t groups,
                            const plan_limits *limits);
bool plan_runs_all_bands_at_once(const device_plan *plan, const plan_limits *limits);

/* For kernels/forms/pipeline.cl. */
uint32_t plan_lag(const device_plan *plan, const plan_limits *limits);
uint32_t plan_step_tasks(const device_plan *plan);
uint32_t plan_pipeline_tasks(const device_plan *plan, const plan_limits *limits);

/* Whether it is a resident plan so short that a unit has at most one task in each pass. */
bool plan_is_single_wave(const device_plan *plan, const plan_limits *limits);

/* Whether, besides, a thread has registers to spare for what is the same in every iteration: its
 * addresses and its words' weights. */
bool plan_keeps_invariants(const device_plan *plan, const plan_limits *limits);

/* What an iteration reads and writes in device memory if no cache helps, and how many times that
 * takes all the data there and back. */
uint64_t plan_traffic(const device_plan *plan);
uint32_t plan_trips(const device_plan *plan);

typedef enum { COLUMN_PASS, MIDDLE_PASS, ROW_PASS, PASS_KINDS } pass_kind;

static inline pass_shape *plan_pass(device_plan *plan, pass_kind kind) {
    return kind == COLUMN_PASS ? &plan->columns : kind == MIDDLE_PASS ? &plan->middle : &plan->rows;
}

bool pass_has_radices(const arithmetic *numbers, pass_kind kind, radices stages);
/* Why such a pass cannot work; NULL if it can. */
const char *pass_fault(const arithmetic *numbers, pass_kind kind, pass_shape pass,
                       uint32_t threads);
const char *plan_fault(const device_plan *plan); /* likewise */
record_layout pass_record(const arithmetic *numbers, pass_kind kind, radices stages,
                          uint32_t rows_before);

/* Whether the tile has room for just one piece of each number, so that the threads hold the numbers
 * from one stage to the next. */
bool pass_is_cut(const arithmetic *numbers, pass_shape pass);

/* The most items that a thread has in any one stage, and the most numbers in them. */
typedef struct {
    uint32_t turns, numbers;
} thread_load;

uint32_t pass_first_items(pass_kind kind, pass_shape pass); /* of all who share a tile */
thread_load pass_load(pass_kind kind, pass_shape pass, uint32_t threads);

/* Whether it takes the numbers' large parts and the rest in a sweep each
 * (kernels/ntt/elements.cl). */
bool pass_goes_apart(const arithmetic *numbers, pass_kind kind, pass_shape pass, uint32_t threads);

/* The layout of local memory (kernels/transform/tile.cl). Room is counted in pieces of 16 bytes. */
uint32_t pass_threads(pass_kind kind, pass_shape pass, uint32_t threads); /* that share a tile */
uint32_t pass_squad(pass_kind kind, pass_shape pass, uint32_t threads);
uint32_t pass_pitch(const arithmetic *numbers, pass_kind kind, pass_shape pass, uint32_t threads);
uint32_t pass_share(pass_kind kind, pass_shape pass, uint32_t threads); /* a squad's branches */
uint32_t pass_branch_padding(const arithmetic *numbers, pass_kind kind, pass_shape pass,
                             uint32_t threads);
uint32_t pass_swizzle(const arithmetic *numbers, pass_kind kind, pass_shape pass, uint32_t threads);
uint32_t pass_room(const arithmetic *numbers, pass_kind kind, pass_shape pass, uint32_t threads);
uint32_t column_table_room(const arithmetic *numbers, pass_shape columns); /* on top of that */
uint32_t counter_room(const arithmetic *numbers, pass_kind kind, pass_shape pass, uint32_t threads);
bool room_fits(uint32_t room, uint32_t groups_per_unit, const plan_limits *limits);
bool plan_fits(const device_plan *plan, const plan_limits *limits);

/* [ntt-]FORM:THREADSxGROUPS:COLUMNS[:MIDDLE]:ROWS. Each pass is three or four radices, xWIDTH, then
 * perhaps /PARTS, u for `unpadded`, w, w2 or w4 for `warps`, i for `interleaves`, p for `prefetch`,
 * s for `staggers_warps`, r for `is_persistent` and +STAGGER, as in
 * resident:512x1:15.16.8x4w2ips+10:16.16.8x2wp+12.
 * A form alone parses too. It leaves `threads` 0, and without ntt- it leaves `numbers` NULL. */
label plan_text(const device_plan *plan);
bool plan_parse(const char *text, device_plan *plan, failure *why);
