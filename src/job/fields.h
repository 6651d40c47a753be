/* The fields of a queue's line, for the kinds of job to read. */
#pragma once

#include "job/job.h"

enum { MAX_FIELDS = 10 };

/* The tests that a factor saves before a first LL test, as in Prime95: that test may need
 * checking. */
#define FIRST_TESTS_SAVED 1.3

#define FACTORS_ADVICE "known factors go in double quotes, or after --factors in a command"

/* What is left after the = once the id, the length and the known factors are taken out. */
struct line_fields {
    const char *text[MAX_FIELDS];
    size_t count;
    const char *line; /* where the line begins */
};

/* Each of these takes `meaning` for its message. */
bool read_whole(const char *field, const char *meaning, uint64_t most, uint64_t *value,
                failure *why);
bool read_bits(const char *field, const char *meaning, uint64_t *whole_bits, failure *why);

bool read_exponent(const char *field, assignment *job, failure *why);
bool read_number_fields(line_fields fields, assignment *job,
                        failure *why); /* 1,2,p,c at the start */
bool read_factored_bits(const char *field, assignment *job, failure *why);
bool read_tests_saved(const char *field, assignment *job, failure *why);

/* A shell drops the quotes round known factors, which then look like more fields. No field from
 * `first` on has any other reason to divide the number, if it is above the exponent; nor has a lone
 * one, such as a Wagstaff number's 3. */
bool check_for_bare_factor(line_fields fields, size_t first, const assignment *job, failure *why);

/* Notes that this field asks for the prior job, and what it is to say once that is done. */
void note_prior_is_due(line_fields fields, const char *field, const char *done_text,
                       assignment *job);
