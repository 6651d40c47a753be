/* A plan: how one transform length is laid out and run on a device. */
#ifndef CLLUCAS_ENGINE_FFT_PLAN_H
#define CLLUCAS_ENGINE_FFT_PLAN_H

#include "base/text.h"
#include "fft/twiddles.h"

/* From the form that asks least of a device to the fastest. */
typedef enum {
    PLAN_PORTABLE, /* the column pass is split at the carries, so no group waits for another */
    PLAN_FUSED,    /* two launches an iteration; a group waits for its neighbour's carries */
    PLAN_RESIDENT, /* many iterations a launch; all groups stay on the chip */
} plan_form;

typedef struct {
    radices stages;
    uint32_t width; /* columns that a group takes at once; for rows, pairs */
} pass_shape;

typedef struct {
    plan_form form;
    uint32_t threads;
    uint32_t groups_per_unit;
    pass_shape columns, middle, rows; /* middle.width is 0 if two axes are enough */
} fft_plan;

/* What a device offers, less what the user has ruled out. */
typedef struct {
    uint32_t units, max_threads;
    uint32_t local_memory, unit_local_memory;
    uint32_t unit_registers; /* 0 unless we can cap a kernel's registers */
    bool is_gpu, use_ptx;
} plan_limits;

static inline bool plan_has_middle(const fft_plan *plan) { return plan->middle.width > 0; }
uint32_t plan_length(const fft_plan *plan);
uint32_t plan_row_count(const fft_plan *plan);
uint32_t plan_bands(const fft_plan *plan);
uint32_t plan_row_tasks(const fft_plan *plan);
uint32_t plan_concurrent_groups(const fft_plan *plan, const plan_limits *limits);

/* The layout of local memory (kernels/axis.cl), counted in complex numbers. */
uint32_t tile_pitch(radices stages, uint32_t lanes, uint32_t lanes_in_step);
uint32_t carry_pitch(pass_shape columns); /* in doubles */
uint32_t column_room(pass_shape columns);
uint32_t team_room(radices stages);
uint32_t plan_room(const fft_plan *plan);
bool room_fits(uint32_t room, uint32_t groups_per_unit, const plan_limits *limits);

/* FORM:THREADSxGROUPS:COLUMNS[:MIDDLE]:ROWS, where each pass is FIRST.SECOND.LASTxWIDTH; for
 * example resident:512x1:15.16.8x4:16.16.8x2. A form alone parses too, and leaves `threads` 0. */
label plan_text(const fft_plan *plan);
bool plan_parse(const char *text, fft_plan *plan, failure *why);

#endif
