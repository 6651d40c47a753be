/* The passes of a plan, in order, and the buffers and tables that they need. */
#pragma once

#include "fft/library/description.h"
#include "fft/library/shapes.h"

/* The caller gives the first three. */
typedef enum { INPUT, OUTPUT, KERNEL, WORK, MORE_WORK, SCRATCH, MORE_SCRATCH, TABLES, ROLES } role;

typedef enum {
    ROUTE_SET_UP, /* runs once, to finish the tables */
    ROUTE_FORWARD,
    ROUTE_INVERSE,
    ROUTE_KERNEL,
    ROUTE_CONVOLVE,
} route;

typedef struct {
    route route;
    role from, to;
    pass pass;
} step;

/* Bluestein's method for one length: the chirp exp(-pi i n^2 / length), and the spectrum of its
 * conjugate. Both are in the tables. */
typedef struct {
    int length, padded_length;
    int chirp, spectrum;
} chirp_tables;

/* At most six transforms along axes, of two FFTs each, and an FFT for each axis's chirp. */
enum { MAX_STEPS = (6 * 2 + 3) * MAX_PASSES };

typedef struct {
    tile_limits limits;
    bool fits; /* in the limits */
    step steps[MAX_STEPS];
    int step_count;
    chirp_tables chirps[3];
    int chirp_count;
    size_t numbers[ROLES]; /* in each of the plan's own buffers */
} schedule;

/* Points of the sequences along one axis, and where they are. */
typedef struct {
    role role;
    view view;
} endpoint;

/* DFTs of the endpoints' period, for outer_count * inner_count sequences. */
typedef struct {
    route route;
    int outer_count, inner_count;
    endpoint from, to;
} axis_transform;

void schedule_start(schedule *s, tile_limits limits);
void schedule_axis(schedule *s, axis_transform t);
int schedule_table(schedule *s, size_t numbers); /* makes room, and returns its start */

/* `tables` is zeroed, and has room for s->numbers[TABLES] numbers of the plan's precision. */
void schedule_fill_tables(const schedule *s, void *tables);

/* `count` points that stand for a sequence of `period`, and are otherwise taken as they are. */
endpoint endpoint_in(role where, int format, int count, int period, int pitch);
