#include "cli/commands.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/process.h"
#include "cli/exponent_list.h"
#include "work/primenet.h"
#include "work/queue/queue_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    text_builder *out;
    bool is_prp;
    size_t jobs;
} addition;

static bool add_exponents(addition *a, const char *word, failure *why) {
    exponent_list list = {0};
    const bool is_read = exponent_list_add(&list, word, why);
    for (size_t i = 0; i < list.count; i++)
        text_add(a->out, a->is_prp ? "PRP=1,2,%" PRIu32 ",-1\n" : "Test=%" PRIu32 "\n",
                 list.exponents[i]);
    a->jobs += list.count;
    free(list.exponents);
    return is_read;
}

static bool add_line(addition *a, const char *line, failure *why) {
    assignment job;
    const line_meaning meaning = assignment_parse((bytes_view){line, strlen(line)}, &job, why);
    if (meaning != LINE_COMMENT && !strchr(line, '=')) return add_exponents(a, line, why);
    if (meaning == LINE_UNUSABLE) return false;
    if (meaning == LINE_JOB && job.has_bad_bounds) return false; /* the parser has left the cause */
    if (*line) text_add(a->out, "%s\n", line);
    a->jobs += meaning == LINE_JOB;
    return true;
}

/* Several lines may have been pasted as one argument. */
static bool add_argument(addition *a, const char *argument, failure *why) {
    char *lines = must_have(strdup(argument));
    bool is_read = true;
    for (char *rest = lines; is_read && rest;) {
        const char *line = trim(strsep(&rest, "\r\n"));
        is_read =
            add_line(a, line, why) ||
            fail_input(why, "nothing is added: in '%.80s', %s%s", line, why->text,
                       strchr(line, '=')
                           ? ". Put a line in single quotes, so that the shell leaves it whole"
                           : "");
    }
    free(lines);
    return is_read;
}

bool command_add(invocation *run, failure *why) {
    const path file = worker_queue_file(&run->work);
    text_builder lines = {0};
    addition a = {&lines, run->chosen.prp, 0};
    bool added = true;
    for (size_t i = 0; added && i < run->rest.count; i++)
        added = add_argument(&a, run->rest.words[i], why);
    char *text = text_end(&lines);
    added = added &&
            (a.jobs > 0 ||
             fail_input(why, "--add needs lines such as PRP=1,2,86243,-1, or exponents")) &&
            process_become_folder_owner(why) &&
            queue_file_add(file.text, (bytes){(uint8_t *)text, lines.size}, why);
    if (added) log_output("Added %zu job%s to %s", a.jobs, a.jobs == 1 ? "" : "s", file.text);
    free(text);
    return added;
}
