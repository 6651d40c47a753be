#include "cli/commands.h"

#include "base/log.h"
#include "cli/settings_file.h"

#include <string.h>

enum { MOST_SCRIPT_BYTES = 16 << 20, MOST_SETTINGS_BYTES = 1 << 20, LONGEST_USER = 80 };

static const char THEIR_SETTINGS[] = "prime.ini", FILTER[] = "RESULT_PATTERN";

/* Finds the line that lists the programs whose results it sends. */
static bool read_script(const char *file, bool *knows_us, failure *why) {
    auto_bytes script = {0};
    if (!file_read(file, MOST_SCRIPT_BYTES, &script, why))
        return fail_input(
            why, "%s; name your copy of autoprimenet.py, from github.com/tdulcet/AutoPrimeNet",
            why->text);
    const label start = label_of("\n%s", FILTER);
    char *line = memmem(script.data, script.size, start.text, strlen(start.text));
    if (line) {
        line[1 + strcspn(line + 1, "#\n")] = '\0';
        *knows_us = strstr(line, "cllucas") != NULL;
    }
    return line ||
           fail_input(
               why,
               "%s has no line %s, so it is not the Python script of an AutoPrimeNet that we know",
               file, FILTER);
}

static bool is_valid(const char *file, const char *text, failure *why) {
    choices trial = choices_default();
    auto_free char *copy = must_have(strdup(text));
    const bool is_read = settings_text_read(file, copy, &trial, why);
    choices_free(&trial);
    return is_read;
}

/* The user's own lines stay. A setting that they give otherwise is theirs to change. */
static bool add_settings(const char *file, const char *lines, failure *why) {
    auto_bytes old = {0};
    if (file_exists(file) && !file_read_text(file, MOST_SETTINGS_BYTES, &old, &(bool){false}, why))
        return false;
    auto_free char *text =
        text_of("%s%s%s", old.data ? (const char *)old.data : "", old.size > 0 ? "\n" : "", lines);
    return (is_valid(file, text, why) ||
            fail_input(why, "%s switches autoprimenet off; remove that line, and run this again",
                       file)) &&
           file_replace_text(path_followed(file).text, NULL, text, why);
}

static bool write_our_settings(const invocation *run, const listing *devices, failure *why) {
    const path file = invocation_settings_file(run);
    const bool is_new = !file_exists(file.text);
    choices saved = choices_default();
    bool written = is_new || settings_file_read(file.text, &saved, why);
    if (written && saved.devices && strcmp(saved.devices, run->chosen.devices) != 0)
        written = fail_input(why, "%s names other devices than -d; change them there", file.text);

    text_builder lines = {0};
    if (!saved.autoprimenet) text_add(&lines, "autoprimenet = true;\n");
    for (size_t i = 0; !saved.devices && i < devices->count; i++)
        text_add(&lines, "%s\"%s\"%s", i ? ", " : "devices = [", devices->names[i],
                 i + 1 < devices->count ? "" : "];\n");
    auto_free char *text = text_end(&lines);
    written = written && (!*text || add_settings(file.text, text, why));
    if (written)
        log_output("%s %s, for %zu worker%s.", *text ? "Wrote" : "Kept", file.text, devices->count,
                   devices->count == 1 ? "" : "s");
    choices_free(&saved);
    return written;
}

/* Without `program` in AutoPrimeNet's settings, the computer would be registered as running
 * PRPLL. */
static bool write_their_settings(size_t workers, const char *user, failure *why) {
    if (file_exists(THEIR_SETTINGS)) {
        log_output("Kept %s. See that it has prpll = True and NumWorkers = %zu under [PrimeNet],",
                   THEIR_SETTINGS, workers);
        log_output("and program = cllucas " CLLUCAS_VERSION " under [Internals].");
        return true;
    }
    const label text = label_of("[PrimeNet]\nprpll = True\nNumWorkers = %zu\n%s\n"
                                "[Internals]\nprogram = cllucas " CLLUCAS_VERSION "\n",
                                workers, user ? label_of("username = %s\n", user).text : "");
    if (!file_replace_text(THEIR_SETTINGS, NULL, text.text, why)) return false;
    log_output("Wrote %s.", THEIR_SETTINGS);
    return true;
}

static void print_next_steps(const invocation *run, const char *script, bool knows_us) {
    const path folder = path_for_shell(run->work.folder.text);
    log_output("%s", "");
    log_output("Next steps:");
    log_output("  1. Ask the GIMPS administrators whether PrimeNet accepts results from cllucas; "
               "that is unconfirmed.");
    log_output("  2. Check the card:  cllucas -r");
    log_output("  3. Start the work:  cllucas --daemon --dir %s", folder.text);
    log_output("  4. As the same user%s:", knows_us ? "" : ", once you have mended AutoPrimeNet");
    log_output("     " PYTHON_COMMAND " %s -w %s%s", path_for_shell(script).text, folder.text,
               run->chosen.user ? "" : " -u YOUR_GIMPS_NAME");
}

bool command_setup_primenet(invocation *run, failure *why) {
    choices *chosen = &run->chosen;
    if (chosen->work_file || chosen->results_file)
        return fail_input(
            why,
            "AutoPrimeNet names the queues and the results files itself; drop the other names");
    if (chosen->user && (strlen(chosen->user) > LONGEST_USER || strpbrk(chosen->user, "%\r\n")))
        return fail_input(why, "'%.40s' is no GIMPS name that %s can hold; check --user",
                          chosen->user, THEIR_SETTINGS);
    if (!chosen->devices) chosen->devices = must_have(strdup("all"));
    path script;
    auto_listing devices = {0};
    bool knows_us = false;
    const path typed = invocation_file(run, chosen->setup_primenet);
    const bool is_ready =
        read_script(typed.text, &knows_us, why) && path_absolute(typed.text, &script, why) &&
        invocation_devices(run, &devices, why) && write_our_settings(run, &devices, why) &&
        write_their_settings(devices.count, chosen->user, why);
    if (is_ready) print_next_steps(run, script.text, knows_us);
    return is_ready &&
           (knows_us ||
            fail(why,
                 "this AutoPrimeNet does not know the name cllucas. It would send none of our "
                 "results, and say nothing. Add |cllucas "
                 "after prpll in the line %s of %s, and run this again",
                 FILTER, script.text));
}
