#include "job/fields.h"

#include "mersenne/exponent.h"
#include "mersenne/factors.h"

#include <math.h>
#include <string.h>

enum { MOST_FACTORED_BITS = 200, MOST_TESTS_SAVED = 100 };

bool read_whole(const char *field, const char *meaning, uint64_t most, uint64_t *value,
                failure *why) {
    return (parse_whole(field, value) && *value <= most) ||
           fail_input(why, "'%.40s' is not valid as %s", field, meaning);
}

static bool read_exponent_as(number_form form, const char *field, assignment *job, failure *why) {
    number_form written = form;
    return number_parse(job->kind->exponents, field, &written, &job->modulus, why) &&
           (written == form ||
            fail_input(why, "'%.40s' is not an exponent; 2^n + 1 is written 1,2,n,1", field));
}

bool read_exponent(const char *field, assignment *job, failure *why) {
    return read_exponent_as(MERSENNE_FORM, field, job, why);
}

bool read_number_fields(line_fields fields, assignment *job, failure *why) {
    const char *c = fields.count >= 4 && strcmp(fields.text[1], "2") == 0 ? fields.text[3] : "";
    const bool is_plus_one = strcmp(c + (*c == '+'), "1") == 0;
    if (!is_plus_one && strcmp(c, "-1") != 0)
        return fail_input(why, "it names no Mersenne number, which is written 1,2,p,-1, and no "
                               "2^n + 1, which is 1,2,n,1");
    if (strcmp(fields.text[0], "1") != 0)
        return fail_input(why, "its k is %.40s, and " PROTH_AND_RIESEL, fields.text[0]);
    return read_exponent_as(is_plus_one ? PLUS_ONE_FORM : MERSENNE_FORM, fields.text[2], job, why);
}

/* Trial factoring may have stopped between two powers of 2, as in 60.5. */
bool read_bits(const char *field, const char *meaning, uint64_t *whole_bits, failure *why) {
    const char *point = strchr(field, '.');
    if (!point || !parse_whole(point + 1, whole_bits))
        return read_whole(field, meaning, MOST_FACTORED_BITS, whole_bits, why);
    return read_whole(label_of("%.*s", (int)(point - field), field).text, meaning,
                      MOST_FACTORED_BITS, whole_bits, why);
}

bool read_factored_bits(const char *field, assignment *job, failure *why) {
    job->factored_bits = strtod(field, NULL);
    return read_bits(field, "the bits factored", &(uint64_t){0}, why);
}

bool read_tests_saved(const char *field, assignment *job, failure *why) {
    char *end = NULL;
    job->tests_saved = fmin(strtod(field, &end), MOST_TESTS_SAVED);
    return (*field && !*end && !field[strspn(field, "0123456789.")]) ||
           fail_input(why, "'%.40s' is not valid as the tests saved", field);
}

bool check_for_bare_factor(line_fields fields, size_t first, const assignment *job, failure *why) {
    const char *last = fields.text[fields.count - 1];
    const bool may_be_small = job->modulus.is_plus_one && fields.count == first + 1;
    return fields.count <= first || job->factors[0] ||
           (!may_be_small && strtod(last, NULL) <= job->modulus.exponent) ||
           !factors_check(last, job->modulus, &(failure){0}) ||
           fail_input(why, "its last field, %.80s, is a factor of the number; " FACTORS_ADVICE,
                      last);
}

void note_prior_is_due(line_fields fields, const char *field, const char *done_text,
                       assignment *job) {
    job->prior.is_due = true;
    job->prior.field_offset = (uint32_t)(field - fields.line);
    job->prior.field_size = (uint32_t)strlen(field);
    job->prior.done_text = done_text;
}
