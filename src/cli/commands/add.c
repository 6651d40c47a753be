#include "cli/commands.h"

#include "base/log.h"
#include "cli/exponent_list.h"
#include "daemon/served.h"
#include "work/queue/queue_file.h"

#include <string.h>

typedef struct {
    text_builder *out;
    bool is_prp;
    number_form bare_form;
    const char *factors; /* for every job, or NULL */
    size_t jobs;
} addition;

/* The factors go before any comment, and the line is then read again as a whole. */
static bool add_with_factors(addition *a, const char *line, assignment *job, failure *why) {
    if (job->factors[0]) return fail_input(why, "it has known factors of its own; drop --factors");
    if (!assignment_set_factors(job, a->factors, why)) return false;
    size_t size = line_size_before_comment(line);
    while (strchr(", \t", line[size - 1])) size--;
    auto_free char *whole = text_of("%.*s,\"%s\"%s", (int)size, line, job->factors,
                                    line + size + strspn(line + size, ","));
    text_add(a->out, "%s\n", whole);
    return assignment_parse(view_of(whole), job, why) == LINE_JOB;
}

static bool add_line(addition *a, const char *line, failure *why) {
    assignment job;
    const line_meaning meaning = assignment_parse(view_of(line), &job, why);
    if (meaning == LINE_UNUSABLE) return false;
    if (meaning == LINE_JOB && job.prior.has_bad_terms)
        return false; /* the parser has left the cause */
    a->jobs += meaning == LINE_JOB;
    if (meaning == LINE_JOB && a->factors) return add_with_factors(a, line, &job, why);
    if (*line) text_add(a->out, "%s\n", line);
    return true;
}

static bool add_exponents(addition *a, const char *word, failure *why) {
    auto_exponent_list list = {.rule = {.takes_plus_one = true}, .form = a->bare_form};
    if (!exponent_list_add(&list, word, why)) return false;
    auto_free char *factors = exponent_list_factors(&list, a->factors);
    addition each = *a;
    each.factors = factors;
    bool is_read = true;
    for (size_t i = 0; is_read && i < list.count; i++) {
        const modulus m = exponent_list_number(&list, i);
        const char *form = is_fermat(m) && !factors ? "PRP=1,2,%u,1,99,0,3,2" /* Pepin's test */
                           : m.is_plus_one          ? "PRP=1,2,%u,1"
                           : a->is_prp              ? "PRP=1,2,%u,-1"
                                                    : "Test=%u";
        is_read = add_line(&each, label_of(form, m.exponent).text, why);
    }
    a->jobs = each.jobs;
    return is_read;
}

static bool is_exponents(const char *line) {
    assignment job;
    return !strchr(line, '=') &&
           assignment_parse(view_of(line), &job, &(failure){0}) != LINE_COMMENT;
}

/* Windows's cmd passes single quotes on. */
static char *without_quotes(char *text) {
    const size_t size = strlen(text);
    if (size < 2 || text[0] != '\'' || text[size - 1] != '\'') return text;
    text[size - 1] = '\0';
    return trim(text + 1);
}

/* Several lines may have been pasted as one argument. */
static bool add_argument(addition *a, const char *argument, failure *why) {
    auto_free char *lines = must_have(strdup(argument));
    bool is_read = true;
    for (char *rest = without_quotes(lines); is_read && rest;) {
        const char *line = trim(strsep(&rest, "\r\n"));
        is_read = (is_exponents(line) ? add_exponents : add_line)(a, line, why) ||
                  fail_input(why, "nothing is added: in '%.80s', %s", line, why->text);
    }
    return is_read;
}

/* The queue that one server has for this worker; empty if it has none. */
static path queue_of_server(const work_settings *settings, const json_t *server) {
    const work_settings theirs = served_settings(settings, server);
    const bool has_queue =
        settings->worker == 0 ||
        (theirs.autoprimenet && settings->worker < json_number_in(server, "workers"));
    return has_queue ? worker_queue_file(&theirs) : (path){""};
}

/* Chooses the queue that is being served, unless the command names one itself. */
static bool choose_queue(const work_settings *settings, path *file, failure *why) {
    json_auto_t *servers = served_find_servers(why);
    if (!servers) return false;
    const bool is_own = names_queue(settings) || json_array_size(servers) == 0;
    bool is_served = json_array_size(servers) == 0;
    *file = is_own ? worker_queue_file(settings) : (path){""};
    EACH_JSON(server, servers) {
        const path theirs = queue_of_server(settings, server);
        if (!file->text[0]) *file = theirs;
        if (!theirs.text[0]) continue;
        const bool is_same = are_same_file(file->text, theirs.text);
        is_served = is_served || is_same;
        if (!is_same && !is_own)
            return fail_input(why,
                              "both %s and %s are being served here; name one with --work-file",
                              file->text, theirs.text);
    }
    if (!file->text[0] || (is_own && settings->worker && !settings->autoprimenet))
        return fail_input(why,
                          "worker %u has no queue of its own; --worker goes with "
                          "autoprimenet, and --status shows the workers",
                          settings->worker);
    if (!is_served) log_note("nothing that is running here serves %s", file->text);
    return true;
}

bool command_add(invocation *run, failure *why) {
    path file, taken_by;
    text_builder lines = {0};
    addition a = {&lines, run->chosen.prp, invocation_bare_form(run), run->chosen.factors, 0};
    bool added = choose_queue(&run->work, &file, why);
    for (size_t i = 0; added && i < run->rest.count; i++)
        added = add_argument(&a, run->rest.words[i], why);
    auto_free char *text = text_end(&lines);
    added = added &&
            (a.jobs > 0 ||
             fail_input(why, "--add needs lines such as PRP=1,2,86243,-1, or exponents")) &&
            queue_file_add(file.text, (bytes){(uint8_t *)text, lines.size}, &taken_by, why);
    if (added) log_output("Added %zu job%s to %s", a.jobs, a.jobs == 1 ? "" : "s", taken_by.text);
    return added;
}
