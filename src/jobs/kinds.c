#include "jobs/kinds.h"

#include "job/fields.h"
#include "jobs/cert/cert.h"
#include "jobs/ecm/job.h"
#include "jobs/ll/ll.h"
#include "jobs/pminus1/job.h"
#include "jobs/prp/prp.h"
#include "jobs/trial/job.h"
#include "mersenne/exponent.h"
#include "mersenne/factors.h"

#include <ctype.h>
#include <string.h>

const job_kind *const JOB_KINDS[] = {&LL_JOB,  &PRP_JOB,   &CERT_JOB, &PMINUS1_JOB,
                                     &ECM_JOB, &TRIAL_JOB, NULL};

const job_kind *kind_of_result(const json_t *result) {
    for (const job_kind *const *kind = JOB_KINDS; *kind; kind++) {
        if (result_is_of(result, *kind)) return *kind;
    }
    return NULL;
}

static bool is_word(const char *text, const char *word) { return strcasecmp(text, word) == 0; }

static bool starts_with_word(const char *text, const char *prefix) {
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
               ? factors_check(job->factors, job->modulus, why)
               : fail_input(why, "only a PRP test, P-1 or ECM can take known factors");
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
        return starts_with_word(field, "FFT") && parse_length(trim(equals + 1), &job->least_length);
    /* On a line for factoring, that would be a bound. */
    return !job->kind->seeks_factors && strpbrk(field, "KkMm") &&
           parse_length(field, &job->least_length);
}

static bool split_fields(char *fields, assignment *job, line_fields *rest, failure *why) {
    for (size_t end = strlen(fields); end > 0 && strchr(", \t", fields[end - 1]);)
        fields[--end] = '\0';
    for (bool first = true; fields; first = false) {
        char *field = trim(strsep(&fields, ","));
        if ((first && fields && is_word(field, "0")) || take_id(field, job) ||
            take_length(field, job))
            continue;
        if (starts_with_word(field, "FFT"))
            return fail_input(why, "'%.40s' is not valid, or is a second length", field);
        if (first && fields && (strlen(field) > 16 || field[strspn(field, DECIMAL_DIGITS)]))
            return fail_input(why, "'%.40s' is not an id, which is 32 hex digits or N/A", field);
        if (rest->count == MAX_FIELDS) return fail_input(why, "it has too many fields");
        rest->text[rest->count++] = field;
    }
    return rest->count > 0 || fail_input(why, "it names no exponent");
}

static bool starts_with_bounds(const char *line) {
    return (starts_with_word(line, "B1") || starts_with_word(line, "B2")) &&
           line[2 + strspn(line + 2, " \t")] == '=';
}

/* Sets the job's kind too. */
static const line_form *form_of(const char *keyword, assignment *job, failure *why) {
    label known = {""};
    for (const job_kind *const *kind = JOB_KINDS; *kind; kind++) {
        job->kind = *kind;
        for (const line_form *form = (*kind)->forms; form->keyword; form++) {
            if (is_word(keyword, form->keyword)) return form;
        }
    }
    for (const job_kind *const *kind = JOB_KINDS; *kind; kind++) {
        for (const line_form *form = (*kind)->forms; form->keyword; form++)
            known = label_of("%s%s%s", known.text, known.text[0] ? ", " : "", form->keyword);
    }
    fail_input(why, "cllucas does no '%.40s' work, only %s", keyword, known.text);
    return NULL;
}

/* `line` is what is left of the text at `start`. */
static bool read_job(const char *start, char *line, assignment *job, failure *why) {
    job->kind = &LL_JOB; /* of a bare exponent */
    const bool has_bounds = starts_with_bounds(line);
    if (has_bounds) {
        job->prior.has_bad_terms = !pminus1_read_bounds(strsep(&line, ";"), job->prior.terms, why);
        if (!line || !*(line = trim(line)))
            return fail_input(why, "its bounds need a ; and a job after them; in a command, put "
                                   "the whole line in quotes");
    }
    char *fields = strchr(line, '=');
    if (!fields && isdigit((unsigned char)*line))
        return exponent_parse(line, &job->modulus.exponent, why);
    if (!fields)
        return fail_input(why, "'%.40s' is not a job such as Test=86243; start a comment with #",
                          line);
    *fields++ = '\0';

    line_fields rest = {.line = start};
    const line_form *form = form_of(trim(line), job, why);
    if (!form) return false;
    job->tests_saved = form->tests_saved;
    if (job->kind == &PMINUS1_JOB) { /* the bounds in front are its own */
        if (job->prior.has_bad_terms) return false;
        memcpy(job->terms, job->prior.terms, sizeof job->terms);
    }
    if (has_bounds && job->kind->seeks_factors && job->kind != &PMINUS1_JOB)
        return fail_input(why, "bounds in front of a line are for P-1; drop them");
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

bool line_may_be_urgent(bytes_view line) {
    const char *text = line.data;
    size_t start = 0;
    while (start < line.size && !isalnum((unsigned char)text[start])) start++;
    for (const job_kind *const *kind = JOB_KINDS; *kind; kind++) {
        for (const line_form *form = (*kind)->forms; (*kind)->is_urgent && form->keyword; form++) {
            if (line.size - start > strlen(form->keyword) &&
                starts_with_word(text + start, form->keyword))
                return true;
        }
    }
    return false;
}
