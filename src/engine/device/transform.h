/* A plan made ready on a device, and the sequence of launches for each operation. */
#pragma once

#include "engine/device/source.h"
#include "engine/device/sum_log.h"
#include "engine/device/words.h"
#include "fft/butterflies.h"
#include "opencl/program.h"

typedef struct {
    session *session;
    device_plan plan;
    word_layout layout;
    uint64_t step_factors[MAX_FIRST_RADIX]; /* kernels/passes/band.cl */
    part_pair sizes;
    uint32_t concurrent_groups, column_tasks, pipeline_tasks;
    uint32_t members, values; /* that the next launches take (kernels/passes/batch.cl) */
    program program;
    struct {
        cl_kernel to_columns, to_register, square_rows, multiply_rows, checksum;
        cl_kernel middle_forward, middle_inverse, fused, pipeline, resident;
    } kernels;
    cl_mem data, factor; /* the spectra; `factor` is made by the first multiplication */
    cl_mem column_twiddles, middle_twiddles, row_twiddles, weights, factors;
    cl_mem status, mailbox, slab_counts;
    sum_log sums;
} transform;

/* The device memory that a plan takes, with so many registers. */
uint64_t transform_bytes(const device_plan *plan, uint32_t registers);

/* Takes over the program, which has those `kernels`. Failures go to the session, and the sums of
 * the exact check to the reader. A batch has MOST_FORMULAS matrices for each member. */
void transform_open(transform *t, session *s, const device_plan *plan, const plan_limits *limits,
                    const engine_problem *problem, program built, kernel_set kernels,
                    sum_reader reader);
void transform_close(transform *t);

/* A run of squarings on one register. Between its steps the value stays transformed. */
typedef struct {
    cl_mem reg;
    bool minus_two;
    uint32_t shift;       /* of the value, if `minus_two` */
    mpz_srcptr triplings; /* a bit for each squaring, from `bits_left` down; or NULL */
    uint32_t bits_left;
    uint32_t tag; /* on the latest carries in the mailbox */
} squaring_run;

void transform_begin(transform *t, squaring_run *run);
void transform_square(transform *t, squaring_run *run, uint32_t times);
void transform_square_and_end(transform *t, squaring_run *run);

void transform_multiply(transform *t, cl_mem reg, cl_mem factor);

/* All that comes before a row pass, and all that comes after one on `data`. */
void transform_to_rows(transform *t, cl_mem reg, cl_mem spectrum);
void transform_from_rows(transform *t, cl_mem reg);

/* All that lies between two row passes of a batch. `reg` serves the portable form; `tags` has a bit
 * for each of a member's values, which must differ from the last that it had. */
void transform_between_rows(transform *t, cl_mem reg, uint32_t tags);
