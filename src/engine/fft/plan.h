/* A plan: how one transform length is laid out and run on a device. */
#ifndef CLLUCAS_ENGINE_FFT_PLAN_H
#define CLLUCAS_ENGINE_FFT_PLAN_H

#include "base/text.h"
#include "fft/twiddles.h"

enum { WARP_THREADS = 32 };

/* From the form that asks least of a device to the fastest. */
typedef enum {
    PLAN_PORTABLE, /* the column pass is split at the carries, so no group waits for another */
    PLAN_FUSED,    /* two launches an iteration; a group waits for its neighbour's carries */
    PLAN_RESIDENT, /* many iterations a launch; all groups stay on the chip */
} plan_form;

typedef struct {
    radices stages;
    uint32_t width;   /* columns that a group takes at once; for rows, pairs */
    bool by_warps;    /* the later stages need no barrier wider than a warp */
    bool prefetch;    /* the next task's data is fetched into the cache meanwhile */
    uint32_t stagger; /* thousands of cycles over which the groups start (kernels/spectrum.cl) */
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
    uint32_t ptx_generation; /* 0 for plain OpenCL, where we cannot cap a kernel's registers */
    bool is_gpu;
} plan_limits;

static inline bool plan_has_middle(const fft_plan *plan) { return plan->middle.width > 0; }
bool plan_is_streaming(uint32_t words, const plan_limits *limits); /* too long for the cache */
uint32_t plan_length(const fft_plan *plan);
uint32_t plan_row_count(const fft_plan *plan);
uint32_t plan_bands(const fft_plan *plan);
uint32_t plan_row_tasks(const fft_plan *plan);
uint32_t plan_concurrent_groups(const fft_plan *plan, const plan_limits *limits);

/* How many each thread may use, if that many groups are to share a unit of an NVIDIA GPU. */
uint32_t thread_registers(uint32_t threads, uint32_t groups_per_unit);

/* The layout of local memory (kernels/axis.cl), counted in complex numbers. */
typedef enum { COLUMN_PASS, MIDDLE_PASS, ROW_PASS, PASS_KINDS } pass_kind;

uint32_t pass_threads(pass_kind kind, pass_shape pass, uint32_t threads); /* that share a tile */
uint32_t pass_pitch(pass_kind kind, pass_shape pass);
uint32_t pass_room(pass_kind kind, pass_shape pass, uint32_t threads); /* without the next */
uint32_t column_table_room(pass_shape columns);
bool room_fits(uint32_t room, uint32_t groups_per_unit, const plan_limits *limits);
bool plan_fits(const fft_plan *plan, const plan_limits *limits);

/* FORM:THREADSxGROUPS:COLUMNS[:MIDDLE]:ROWS. Each pass is FIRST.SECOND.LASTxWIDTH, then perhaps w
 * for `by_warps`, p for `prefetch` and +STAGGER: resident:512x1:15.16.8x4wp+5:16.16.8x2wp+8.
 * A form alone parses too, and leaves `threads` 0. */
label plan_text(const fft_plan *plan);
bool plan_parse(const char *text, fft_plan *plan, failure *why);

#endif
