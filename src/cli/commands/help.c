#include "cli/commands.h"

#include "base/log.h"

#include <string.h>

enum { NAMES_WIDTH = 30 };

bool command_version(invocation *run, failure *why) {
    (void)run, (void)why;
    log_output("cllucas v" CLLUCAS_VERSION);
    return true;
}

static void show_option(const option_spec *option) {
    const char *argument = option->argument ? option->argument : "";
    const label names =
        label_of("%s--%s%s%s", option->letter ? label_of("-%c, ", option->letter).text : "    ",
                 option->name, *argument && !starts_with(argument, "[=") ? " " : "", argument);
    const bool is_long = strlen(names.text) + 2 > NAMES_WIDTH; /* two spaces part the columns */
    if (is_long) log_output("  %s", names.text);
    log_output("  %-*s%s", NAMES_WIDTH, is_long ? "" : names.text, option->help);
}

bool command_help(invocation *run, failure *why) {
    (void)run, (void)why;
    log_output("Tests Mersenne numbers for primality, on a GPU.");
    log_output("%s", "");
    log_output("  cllucas [OPTIONS] P           Lucas-Lehmer test of 2^P - 1, as in cllucas 86243");
    log_output("  cllucas [OPTIONS] Fm | Wp     test of a Fermat or a Wagstaff number, as F20");
    log_output("  cllucas [OPTIONS] [FILE]      work through worktodo.txt or FILE");
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const bool is_command = OPTIONS[i].type == OPTION_COMMAND;
        if (i == 0 || (!is_command && OPTIONS[i - 1].type == OPTION_COMMAND)) {
            log_output("%s", "");
            log_output(is_command
                           ? "Commands:"
                           : "Options (defaults in brackets; one dash will do, as in -threads):");
        }
        if (OPTIONS[i].help) show_option(&OPTIONS[i]);
    }
    log_output("%s", "");
    log_output("Exit status: 0 finished or stopped on request, 1 failure, 2 wrong usage.");
    return true;
}
