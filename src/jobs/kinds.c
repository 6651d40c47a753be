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
        for (size_t i = 0; i < COUNT_OF((*kind)->worktypes) && (*kind)->worktypes[i]; i++) {
            if (strcmp(json_text_in(result, "worktype"), (*kind)->worktypes[i]) == 0) return *kind;
        }
    }
    return NULL;
}
