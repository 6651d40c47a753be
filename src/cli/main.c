#include "base/deadline.h"
#include "base/host.h"
#include "base/log.h"
#include "base/stop.h"
#include "base/terminal.h"
#include "cli/commands.h"
#include "engine/setup/setup.h"

#include <string.h>

enum { EXIT_WRONG_USAGE = 2 };

static bool command_as_helper(invocation *run, failure *why) {
    (void)run;
    return engine_help_parent(why);
}

static command *command_of(const invocation *run) {
    static const struct {
        const char *name;
        command *function;
    } COMMANDS[] = {{"exponent", command_test},
                    {"status", command_status},
                    {"add", command_add},
                    {"pause", command_pause},
                    {"resume", command_resume},
                    {"finish", command_finish},
                    {"stress", command_stress},
                    {"reload", command_reload},
                    {"clean", command_clean},
                    {"setup-primenet", command_setup_primenet},
                    {"self-test", command_self_test},
                    {"memtest", command_memtest},
                    {"benchmark", command_benchmark},
                    {"verify", command_verify},
                    {"help", command_help},
                    {"list-devices", command_list_devices},
                    {"version", command_version},
                    {"tune", command_tune},
                    {"fft-test", command_fft_test},
                    {"report", command_report},
                    {"as-helper", command_as_helper}};
    for (size_t i = 0; run->command && i < COUNT_OF(COMMANDS); i++) {
        if (strcmp(run->command->name, COMMANDS[i].name) == 0) return COMMANDS[i].function;
    }
    return command_queue;
}

/* After a double click, the window would go before anyone could read it. */
static void keep_window_open(bool has_nothing_to_do) {
    if (has_nothing_to_do)
        log_document(
            "\ncllucas tests Mersenne numbers for primality. To begin, open a terminal in this "
            "folder\n"
            "(in Explorer, type cmd into the address bar) and try:\n\n"
            "    cllucas -r            check the card\n"
            "    cllucas -e 1398269    prove 2^1398269 - 1 prime\n"
            "    cllucas --help        see the rest\n\n"
            "Or put lines such as Test=1398269 into worktodo.txt here, and double-click again.\n",
            &(failure){0});
    log_output("Press Enter to close this window.");
    stop_allow_exit();
    (void)getchar();
}

int main(int argc, char **argv) {
    static invocation run;
    failure why;
    memory_on_exhaustion(stop_exit_at_once);
    argv = host_arguments(&argc, argv);
    const bool has_own_window = terminal_is_own_window();
    terminal_ignore_clicks();
    bool succeeded = stop_start_watching(&why);
    if (succeeded) deadline_start_watching();
    succeeded = succeeded && invocation_read(&run, argv, &why) && command_of(&run)(&run, &why);
    engine_leave_device();
    log_live_line("");
    if (!succeeded && why.blame == BLAME_INPUT) suggest_for_arguments(argv, &why);
    if (!succeeded) log_note("%s", why.text);
    terminal_restore();
    if (has_own_window && argc == 1 && !stop_requested())
        keep_window_open(!succeeded && why.blame == BLAME_INPUT);
    return succeeded ? EXIT_SUCCESS : why.blame == BLAME_INPUT ? EXIT_WRONG_USAGE : EXIT_FAILURE;
}
