/* The checkpoint of a job that runs no sequence: one file that holds all its state, named for the
 * job's terms, and the one before it (docs/formats.md). */
#pragma once

#include "job/job.h"
#include "mersenne/store/record.h"

/* A body is built of 64-bit numbers and residues, and read back in the same order. */
void body_put(text_builder *body, uint64_t number);
void body_put_residue(text_builder *body, const mpz_t x, modulus m);
void body_put_history(text_builder *body, const test_history *history);

typedef struct {
    bytes_view rest;
    bool is_unsound; /* it has run out, or held something out of range; all reads then give 0 */
} body_reader;

uint64_t body_get(body_reader *body, uint64_t least, uint64_t most);
void body_get_residue(body_reader *body, mpz_t x, modulus m);
test_history body_get_history(body_reader *body);

typedef struct {
    const char *magic;
    uint32_t version;
    void (*write)(text_builder *body, const void *state);
    void (*read)(body_reader *body, void *state); /* which may hold an earlier try's remains */
} work_format;

bool saved_work_write(const job_context *context, const work_format *format, const void *state,
                      failure *why);

/* A damaged file is set aside, with a note. Unless `is_found`, the state is of no use. */
bool saved_work_read(const job_context *context, const work_format *format, void *state,
                     bool *is_found, failure *why);

/* For a job_kind whose only files these are. */
void saved_work_note(const assignment *job, json_t *notes);
bool saved_work_list(const claim *c, listing *files, failure *why);
bool saved_work_remove(const claim *c, const json_t *notes, const run_options *run, failure *why);
