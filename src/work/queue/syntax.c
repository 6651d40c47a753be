#include "work/queue/syntax.h"

#include "base/memory.h"
#include "mersenne/exponent.h"
#include "mersenne/factors.h"
#include "mersenne/pminus1/bounds.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FIELDS = 10,
    MOST_FACTORED_BITS = 200,
    MOST_TESTS_SAVED = 100,
    LEAST_CUDALUCAS_EXPONENT = 7500
};

/* As in Prime95: for a B2 of 0, and for a first LL test, which may need checking. */
enum { USUAL_B2_TO_B1 = 100 };
#define FIRST_TESTS_SAVED 1.3

#define FACTORS_ADVICE "known factors go in double quotes, or after --factors in a command"

/* What is left of a line's fields once the id and the length are taken out. */
typedef struct {
    const char *text[MAX_FIELDS];
    size_t count;
    const char *line; /* where the line begins */
} numbers;

static bool is_word(const char *text, const char *word) { return strcasecmp(text, word) == 0; }

static bool starts_with(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

size_t line_size_before_comment(const char *line) {
    static const char *const OPENERS[] = {"#", "//", "\\\\"};
    size_t size = strlen(line);
    for (size_t i = 0; i < COUNT_OF(OPENERS); i++) {
        const char *comment = strstr(line, OPENERS[i]);
        if (comment) size = SMALLER(size, (size_t)(comment - line));
    }
    return size;
}

/* Leaves out the spaces round each factor. */
static void copy_factors(char *list, assignment *job) {
    char *to = job->factors;
    for (bool first = true; list; first = false)
        to += sprintf(to, "%s%s", first ? "" : ",", trim(strsep(&list, ",")));
}

static bool check_factors(const assignment *job, failure *why) {
    return job->kind->takes_factors
               ? factors_check(job->factors, job->exponent, why)
               : fail_input(why, "only a PRP test or P-1 can take known factors");
}

bool assignment_set_factors(assignment *job, const char *list, failure *why) {
    char copy[MAX_LINE_BYTES];
    if (strlen(list) >= sizeof copy)
        return fail_input(why, "the known factors are longer than %d bytes", MAX_LINE_BYTES - 1);
    snprintf(copy, sizeof copy, "%s", list);
    copy_factors(copy, job);
    return check_factors(job, why);
}

static bool take_factors(char *fields, assignment *job, failure *why) {
    char *opening = strchr(fields, '"');
    if (!opening) return true;
    char *closing = strchr(opening + 1, '"');
    if (!closing || closing[1 + strspn(closing + 1, ", \t")])
        return fail_input(why, "known factors must be one quoted list at the end");
    *opening = *closing = '\0';
    copy_factors(opening + 1, job);
    return true;
}

/* An id may be all decimal digits, so it is known by its length. */
static bool take_id(const char *field, assignment *job) {
    if (strlen(field) != ASSIGNMENT_ID_DIGITS || job->id[0] ||
        field[strspn(field, "0123456789abcdefABCDEF")])
        return is_word(field, "N/A");
    for (size_t i = 0; i <= ASSIGNMENT_ID_DIGITS; i++) job->id[i] = (char)toupper(field[i]);
    return true;
}

/* Prime95's FFT2=4M or FFT=4M, or CUDALucas's 4096K. */
static bool take_length(char *field, assignment *job) {
    if (job->least_length) return false;
    char *equals = strchr(field, '=');
    if (equals)
        return starts_with(field, "FFT") && parse_length(trim(equals + 1), &job->least_length);
    /* On a line for P-1, that would be a bound. */
    return job->kind != &PMINUS1_JOB && strpbrk(field, "KkMm") &&
           parse_length(field, &job->least_length);
}

static bool split_fields(char *fields, assignment *job, numbers *rest, failure *why) {
    for (size_t end = strlen(fields); end > 0 && strchr(", \t", fields[end - 1]);)
        fields[--end] = '\0';
    for (bool first = true; fields; first = false) {
        char *field = trim(strsep(&fields, ","));
        if ((first && fields && is_word(field, "0")) || take_id(field, job) ||
            take_length(field, job))
            continue;
        if (starts_with(field, "FFT"))
            return fail_input(why, "'%.40s' is not valid, or is a second length", field);
        if (first && fields && (strlen(field) > 16 || field[strspn(field, "0123456789")]))
            return fail_input(why, "'%.40s' is not an id, which is 32 hex digits or N/A", field);
        if (rest->count == MAX_FIELDS) return fail_input(why, "it has too many fields");
        rest->text[rest->count++] = field;
    }
    return rest->count > 0 || fail_input(why, "it names no exponent");
}

static bool read_whole(const char *field, const char *meaning, uint64_t most, uint64_t *value,
                       failure *why) {
    return (parse_whole(field, value) && *value <= most) ||
           fail_input(why, "'%.40s' is not valid as %s", field, meaning);
}

static bool read_mersenne(numbers fields, assignment *job, failure *why) {
    if (fields.count < 4 || !is_word(fields.text[0], "1") || !is_word(fields.text[1], "2") ||
        !is_word(fields.text[3], "-1"))
        return fail_input(why, "it names no Mersenne number, which is written 1,2,p,-1");
    return exponent_parse(fields.text[2], &job->exponent, why);
}

/* Trial factoring may have stopped between two powers of 2, as in 60.5. */
static bool read_bits(const char *field, const char *meaning, uint64_t *whole_bits, failure *why) {
    const char *point = strchr(field, '.');
    if (!point || !parse_whole(point + 1, whole_bits))
        return read_whole(field, meaning, MOST_FACTORED_BITS, whole_bits, why);
    return read_whole(label_of("%.*s", (int)(point - field), field).text, meaning,
                      MOST_FACTORED_BITS, whole_bits, why);
}

static bool read_factored_bits(const char *field, assignment *job, failure *why) {
    job->factoring.factored_bits = strtod(field, NULL);
    return read_bits(field, "the bits factored", &(uint64_t){0}, why);
}

static bool read_tests_saved(const char *field, assignment *job, failure *why) {
    char *end = NULL;
    job->factoring.tests_saved = fmin(strtod(field, &end), MOST_TESTS_SAVED);
    return (*field && !*end && !field[strspn(field, "0123456789.")]) ||
           fail_input(why, "'%.40s' is not valid as the tests saved", field);
}

/* A shell drops the quotes round known factors, which then look like more fields. No field from
 * `first` on has any other reason to divide the number. */
static bool check_for_bare_factor(numbers fields, size_t first, const assignment *job,
                                  failure *why) {
    const char *last = fields.text[fields.count - 1];
    return fields.count <= first || job->factors[0] ||
           !factors_check(last, job->exponent, &(failure){0}) ||
           fail_input(why, "its last field, %.80s, is a factor of the number; " FACTORS_ADVICE,
                      last);
}

static void note_owing_field(numbers fields, const char *field, assignment *job) {
    job->owes_factoring = true;
    job->owing_offset = (uint32_t)(field - fields.line);
    job->owing_size = (uint32_t)strlen(field);
}

const char *factoring_done_text(const assignment *job) { return job->kind == &LL_JOB ? "1" : "0"; }

/* p [, factored bits [, P-1 done]], or in any order if p is large enough to stand out. PrMers
 * writes p as 1,2,p,-1. */
static bool read_ll(numbers fields, assignment *job, failure *why) {
    if (fields.count > 3 && is_word(fields.text[0], "1") && is_word(fields.text[1], "2")) {
        if (!read_mersenne(fields, job, why)) return false;
        fields.count -= 3;
        fields.text[3] = fields.text[2];
        memmove(fields.text, fields.text + 3, fields.count * sizeof *fields.text);
    }
    if (fields.count > 3) return fail_input(why, "it has too many fields");
    uint64_t values[3] = {0, 99, 1};
    size_t exponent_at = 0;
    for (size_t i = 0; i < fields.count; i++) {
        if (parse_whole(fields.text[i], &values[0]) && values[0] >= LEAST_CUDALUCAS_EXPONENT)
            exponent_at = i;
    }
    if (!exponent_parse(fields.text[exponent_at], &job->exponent, why)) return false;
    const char *texts[3] = {0};
    for (size_t i = 0, next = 1; i < fields.count; i++) {
        if (i == exponent_at) continue;
        texts[next] = fields.text[i];
        if (!read_bits(fields.text[i], "the bits factored or the P-1 flag", &values[next++], why))
            return false;
    }
    const uint64_t factoring_done = fields.count == 3 ? SMALLER(values[1], values[2]) : 1;
    if (factoring_done == 0 && values[2] != 1) {
        note_owing_field(fields, texts[values[2] == 0 ? 2 : 1], job);
        job->factoring.factored_bits = (double)LARGER(values[1], values[2]);
    }
    return factoring_done <= 1 || fail_input(why, "its P-1 flag must be 0 or 1");
}

/* p alone, or 1,2,p,-1 [, factored bits, tests saved [, base, residue type]]; 0 is the default. */
static bool read_prp(numbers fields, assignment *job, failure *why) {
    if (fields.count == 1) return exponent_parse(fields.text[0], &job->exponent, why);
    if (!read_mersenne(fields, job, why) || !check_for_bare_factor(fields, 4, job, why))
        return false;
    if (fields.count > 8) return fail_input(why, "it has too many fields; " FACTORS_ADVICE);
    for (; fields.count < 8; fields.count++) fields.text[fields.count] = "0";

    uint64_t base = 0, type = 0;
    if (!read_factored_bits(fields.text[4], job, why) ||
        !read_whole(fields.text[6], "a base", UINT32_MAX, &base, why) ||
        !read_whole(fields.text[7], "a residue type", UINT32_MAX, &type, why) ||
        !read_tests_saved(fields.text[5], job, why))
        return false;
    if (job->factoring.tests_saved > 0) note_owing_field(fields, fields.text[5], job);
    if (base != 0 && base != 3)
        return fail_input(why, "base %" PRIu64 " is not supported, only base 3", base);
    if (type == 0 || type == 5) return true;
    if (type > 5 || job->factors[0])
        return fail_input(why, "residue type %" PRIu64 " is not supported%s", type,
                          job->factors[0] ? " with known factors, only type 5" : ", only 1 to 5");
    job->residue_type = type == 1 ? RESIDUE_USUAL : (residue_type)type;
    return true;
}

static bool read_cert(numbers fields, assignment *job, failure *why) {
    uint64_t squarings = 0;
    if (job->factoring.b1 || job->factoring.b2 || job->has_bad_bounds)
        return fail_input(why, "a Cert has no P-1; drop the bounds in front of it");
    if (!read_mersenne(fields, job, why)) return false;
    if (fields.count != 5 || !parse_whole(fields.text[4], &squarings) || squarings == 0 ||
        squarings > job->exponent || job->exponent == 2)
        return fail_input(why,
                          "a Cert line needs an odd exponent p, and ends with 1 to p squarings");
    job->squarings = (uint32_t)squarings;
    return true;
}

/* 1,2,p,-1 [, factored bits [, tests saved]]; or p [, factored bits, whether a first test is done].
 */
static bool read_pfactor(numbers fields, assignment *job, failure *why) {
    if (fields.count == 1) return exponent_parse(fields.text[0], &job->exponent, why);
    if (fields.count == 3) {
        uint64_t is_tested = 0;
        const bool is_valid =
            exponent_parse(fields.text[0], &job->exponent, why) &&
            read_factored_bits(fields.text[1], job, why) &&
            read_whole(fields.text[2], "the flag of a double check", 1, &is_tested, why);
        job->factoring.tests_saved = is_tested ? 1 : FIRST_TESTS_SAVED;
        return is_valid;
    }
    if (!read_mersenne(fields, job, why) || !check_for_bare_factor(fields, 4, job, why))
        return false;
    if (fields.count > 6)
        return fail_input(why,
                          "a Pfactor line ends with the bits factored and the tests saved, as in "
                          "1,2,p,-1,77,1; " FACTORS_ADVICE);
    for (; fields.count < 6; fields.count++) fields.text[fields.count] = "0";
    return read_factored_bits(fields.text[4], job, why) &&
           read_tests_saved(fields.text[5], job, why);
}

/* 1,2,p,-1, B1, B2 [, factored bits [, B2's start]] */
static bool read_pminus1(numbers fields, assignment *job, failure *why) {
    factoring_request *request = &job->factoring;
    if (request->b1 || request->b2)
        return fail_input(why, "a Pminus1 line has its own bounds; drop those in front of it");
    if (!read_mersenne(fields, job, why) || !check_for_bare_factor(fields, 6, job, why))
        return false;
    if (fields.count < 6 || fields.count > 8)
        return fail_input(why, "a Pminus1 line goes 1,2,p,-1,B1,B2, and perhaps the bits factored "
                               "and B2's start; " FACTORS_ADVICE);
    for (; fields.count < 8; fields.count++) fields.text[fields.count] = "0";
    if (!b1_parse(fields.text[4], &request->b1, why) ||
        !b2_parse(fields.text[5], &request->b2, why) ||
        !read_factored_bits(fields.text[6], job, why))
        return false;
    if (request->b2 == 0) request->b2 = USUAL_B2_TO_B1 * request->b1;
    if (!parse_count(fields.text[7], &request->b2_start))
        return fail_input(why, "'%.40s' is not valid as B2's start", fields.text[7]);
    return request->b2_start < request->b2 ||
           fail_input(why,
                      "B2's start, %.40s, is not below B2, %" PRIu64
                      ", so stage 2 would try no prime",
                      fields.text[7], request->b2);
}

/* B1=n, B2=n or both */
static bool read_bounds(char *bounds_text, factoring_request *request, failure *why) {
    while (bounds_text) {
        char *value = strsep(&bounds_text, ",");
        const char *name = trim(strsep(&value, "="));
        if (!value || !(is_word(name, "B1") || is_word(name, "B2")))
            return fail_input(why, "the bounds in front must be as in B1=500000,B2=30000000;");
        if (is_word(name, "B1") ? request->b1 : request->b2)
            return fail_input(why, "the bounds in front give %s twice", name);
        if (!(is_word(name, "B1") ? b1_parse(trim(value), &request->b1, why)
                                  : b2_parse(trim(value), &request->b2, why)))
            return false;
    }
    return true;
}

static bool starts_with_bounds(const char *line) {
    return (starts_with(line, "B1") || starts_with(line, "B2")) &&
           line[2 + strspn(line + 2, " \t")] == '=';
}

typedef struct {
    const char *keyword;
    const job_kind *kind;
    bool (*read)(numbers fields, assignment *job, failure *why);
    double tests_saved; /* by a factor, where the line does not say */
} line_form;

static const line_form *form_of(const char *keyword, failure *why) {
    static const line_form FORMS[] = {{"Test", &LL_JOB, read_ll, FIRST_TESTS_SAVED},
                                      {"DoubleCheck", &LL_JOB, read_ll, 1},
                                      {"AdvancedTest", &LL_JOB, read_ll, 1},
                                      {"PRP", &PRP_JOB, read_prp, 0},
                                      {"PRPDC", &PRP_JOB, read_prp, 0},
                                      {"Cert", &CERT_JOB, read_cert, 0},
                                      {"Pfactor", &PMINUS1_JOB, read_pfactor, 0},
                                      {"Pminus1", &PMINUS1_JOB, read_pminus1, 0}};
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        if (is_word(keyword, FORMS[i].keyword)) return &FORMS[i];
    }
    fail_input(why,
               "cllucas does no '%.40s' work, only Test, DoubleCheck, PRP, PRPDC, Cert, Pfactor "
               "and Pminus1",
               keyword);
    return NULL;
}

/* `line` is what is left of the text at `start`. */
static bool read_job(const char *start, char *line, assignment *job, failure *why) {
    job->kind = &LL_JOB; /* of a bare exponent */
    if (starts_with_bounds(line)) {
        job->has_bad_bounds = !read_bounds(strsep(&line, ";"), &job->factoring, why);
        if (!line || !*(line = trim(line)))
            return fail_input(why, "its bounds need a ; and a job after them; in a command, put "
                                   "the whole line in quotes");
    }
    char *fields = strchr(line, '=');
    if (!fields && isdigit((unsigned char)*line)) return exponent_parse(line, &job->exponent, why);
    if (!fields)
        return fail_input(why, "'%.40s' is not a job such as Test=86243; start a comment with #",
                          line);
    *fields++ = '\0';

    numbers rest = {.line = start};
    const line_form *form = form_of(trim(line), why);
    if (!form) return false;
    job->kind = form->kind;
    job->factoring.tests_saved = form->tests_saved;
    if (job->kind == &PMINUS1_JOB && job->has_bad_bounds) return false;
    if (!take_factors(fields, job, why) || !split_fields(fields, job, &rest, why) ||
        !form->read(rest, job, why))
        return false;

    return !job->factors[0] || check_factors(job, why);
}

line_meaning assignment_parse(bytes_view line, assignment *job, failure *why) {
    char copy[MAX_LINE_BYTES];
    const size_t size = SMALLER(line.size, sizeof copy - 1);
    memcpy(copy, line.data, size);
    copy[size] = '\0';
    const bool is_whole = strlen(copy) == line.size;
    make_spaces_plain(copy);
    char *text = copy + byte_order_marks(copy); /* as where two files were joined */
    const bool has_text = *trim(text) != '\0';
    text[line_size_before_comment(text)] = '\0';
    text = trim(text);
    if (*text == ';' || *text == '[' || (!*text && (has_text || is_whole))) return LINE_COMMENT;
    if (!is_whole) {
        fail_input(why,
                   "it is longer than %d bytes, or holds a NUL byte, as after PowerShell's >> to a "
                   "file that is not UTF-16; use cllucas --add",
                   MAX_LINE_BYTES - 1);
        return LINE_UNUSABLE;
    }
    if (strstr(text, BYTE_ORDER_MARK)) {
        fail_input(why, "it holds a byte order mark, so two files were joined here; start a new "
                        "line at that place");
        return LINE_UNUSABLE;
    }
    memset(job, 0, offsetof(assignment, factors) + 1);
    return read_job(copy, text, job, why) ? LINE_JOB : LINE_UNUSABLE;
}

bool line_may_be_cert(bytes_view line) {
    const char *text = line.data;
    size_t start = 0;
    while (start < line.size && !isalnum((unsigned char)text[start])) start++;
    return line.size - start > strlen("Cert") && tolower((unsigned char)text[start]) == 'c' &&
           starts_with(text + start, "Cert");
}
