/* The files of a P-1, whose names all begin with its claim's prefix (docs/formats.md). */
#pragma once

#include "jobs/pminus1/bounds.h"
#include "mersenne/sequence.h"
#include "mersenne/store/claim.h"

/* The prefixes of the stages' checkpoints. Each says all that its checkpoints rely on. */
label stage1_prefix(const claim *c, uint64_t from, uint64_t b1);
label stage2_prefix(const claim *c, uint64_t b1, const grid *s);

/* Finds, among the stage 2s with these primes that were begun, the furthest that the budget allows.
 * Its `seconds` are INFINITY if there is none. */
bool stage2_find_begun(const claim *c, const budget *b, uint64_t b1, uint64_t above, uint64_t b2,
                       stage2_plan *plan, failure *why);

/* The result of a stage 1. */
typedef struct {
    uint64_t b1; /* 0 for none */
    uint32_t length;
    test_history history;
    mpz_t value;
} stage1_result;

/* A result lasts until its P-1 is reported. One that is kept belongs to the user. */
path stage1_result_file(const claim *c, uint64_t b1);
path stage1_kept_file(const claim *c, uint64_t b1);
bool stage1_find_kept(const claim *c, uint64_t most_b1, uint64_t *b1,
                      failure *why); /* the greatest, or 0 */

bool stage1_result_write(const claim *c, const char *file, const stage1_result *result,
                         failure *why);

/* A file that is missing gives no result. So does a damaged one, which is set aside. */
bool stage1_result_read(const claim *c, const char *file, uint64_t b1, stage1_result *result,
                        failure *why);

/* Several P-1 jobs of one number may be unfinished at once. Each is entered in a register under its
 * name, which says all that decides its answer. So bounds that were chosen outlast a restart, whose
 * measurements would differ, and a file stays while any job needs it. */
label pminus1_job_name(const pminus1_input *input);

typedef struct {
    bounds bounds;
    uint64_t memory; /* for which they were chosen, in bytes; or 0 */
} begun_bounds;

bool begun_bounds_add(const claim *c, const pminus1_input *input, begun_bounds begun, failure *why);

/* The job's bounds, the oldest first: there are more if memory ran short. Zeros after the last. */
begun_bounds begun_bounds_read(const claim *c, const pminus1_input *input, size_t index);

/* Takes the job out of the register, with the files that no other needs. `b1` is that of its
 * result, or 0 if it has none. */
bool pminus1_files_remove(const claim *c, const char *job_name, uint64_t b1, failure *why);

/* Adds the files of all the jobs, but not the results that the user keeps. */
bool pminus1_files_list(const claim *c, listing *files, failure *why);
