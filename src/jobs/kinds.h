/* All the kinds of job. */
#ifndef CLLUCAS_JOBS_KINDS_H
#define CLLUCAS_JOBS_KINDS_H

#include "job/job.h"

extern const job_kind *const JOB_KINDS[]; /* NULL last */

const job_kind *kind_of_result(const json_t *result); /* NULL if it is none of ours */

#endif
