/* The record of a result that is being reported (docs/formats.md). */
#ifndef CLLUCAS_WORK_JOURNAL_H
#define CLLUCAS_WORK_JOURNAL_H

#include "mersenne/store/claim.h"

/* Its texts belong to others. */
typedef struct {
    int version;
    const char *result, *announcement;
    const char *results_file;
    json_int_t results_size; /* before this result */
    const char *queue_file, *id, *factors;
    int squarings;
    int copies; /* of its line in the queue, before one is removed */
    int proof_power;

    /* These may be absent. */
    int residue_type;
    int only_line_left;          /* all else is done */
    json_int_t b1, b2, b2_start; /* on the line */
    json_int_t finished_b1;      /* if it is a result of P-1 */
    int keeps_line;              /* which is that of a test, and owes P-1 no longer */
    const char *pminus1_name;    /* or empty */
    const char *shortfall;       /* what the user must hear of besides the result; or empty */
} journal;

enum { JOURNAL_VERSION = 1 };

bool journal_write(const char *file, const char *staging, const journal *j, failure *why);

/* Returns what holds the texts, for json_decref; or NULL. */
json_t *journal_read(const char *file, journal *j, failure *why);

#endif
