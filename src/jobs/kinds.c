#include "jobs/kinds.h"

#include "base/memory.h"
#include "jobs/cert/cert.h"
#include "jobs/ll/ll.h"
#include "jobs/pminus1/job.h"
#include "jobs/prp/prp.h"

#include <string.h>

const job_kind *const JOB_KINDS[] = {&LL_JOB, &PRP_JOB, &CERT_JOB, &PMINUS1_JOB, NULL};

const job_kind *kind_of_result(const json_t *result) {
    for (const job_kind *const *kind = JOB_KINDS; *kind; kind++) {
        if (result_is_of(result, *kind)) return *kind;
    }
    return NULL;
}
