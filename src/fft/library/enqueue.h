/* What a plan of the library holds, and the queueing of its steps. */
#pragma once

#include "fft/library/schedule.h"

struct cllucas_fft_plan {
    cllucas_fft_description description;
    schedule schedule;
    char *source;
    cl_program program;
    cl_kernel kernels[MAX_STEPS];
    cl_mem buffers[ROLES][2]; /* the caller's are here only during a call */
    bool has_kernel;          /* of a convolution */
};

typedef struct {
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event *done;
} queueing;

/* Queues the steps of the routes from `first` to `last`, each waiting for the one before. */
cl_int plan_enqueue(cllucas_fft_plan *plan, route first, route last, queueing q);
