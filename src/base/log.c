#include "base/log.h"

#include "base/clock.h"
#include "base/disk.h"
#include "base/path.h"
#include "base/terminal.h"
#include "base/text.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>

enum { ROUTINE_SECONDS = 60, DEFAULT_WIDTH = 80, LONGEST_LINE = 4096 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static path log_file; /* opened for each line, since it may be moved or removed meanwhile */
static label speaker_prefix, console_prefix;
static label live_line;
static bool terminal_shared, output_is_kept_clear;

bool log_open_file(const char *file, const char *speaker, bool name_on_console, failure *why) {
    if (!disk_append_unsynced(file, "") && errno != HELD_OPEN)
        return fail_errno(why, "cannot open the log %s", file);
    pthread_mutex_lock(&mutex);
    log_file = path_of("%s", file);
    speaker_prefix = label_of("%s: ", speaker);
    if (name_on_console) console_prefix = speaker_prefix;
    pthread_mutex_unlock(&mutex);
    return true;
}

static void draw_live_line(const char *text) {
    terminal_clear_line();
    terminal_write(STANDARD_OUTPUT, text);
}

/* A failed write has nowhere to be reported, and must not end a test. */
void log_line(showing shown, const char *format, ...) {
    static double next_routine_in_file;
    char line[LONGEST_LINE], whole[LONGEST_LINE + 3 * sizeof(label)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    make_printable(line); /* quoted input must not forge lines */

    pthread_mutex_lock(&mutex);
    if (shown != AS_DETAIL && !(shown == AS_ROUTINE && log_has_live_line())) {
        if (live_line.text[0]) draw_live_line("");
        const label start =
            shown == AS_NOTE ? label_of("cllucas: %s", console_prefix.text) : (label){""};
        snprintf(whole, sizeof whole, "%s%s\n", start.text, line);
        terminal_write(shown == AS_NOTE || output_is_kept_clear ? STANDARD_ERROR : STANDARD_OUTPUT,
                       whole);
        if (live_line.text[0]) draw_live_line(live_line.text);
    }
    if (log_file.text[0] && (shown != AS_ROUTINE || clock_seconds() >= next_routine_in_file)) {
        if (shown == AS_ROUTINE) next_routine_in_file = clock_seconds() + ROUTINE_SECONDS;
        snprintf(whole, sizeof whole, "%s %s%s\n", clock_local_text(clock_calendar_seconds()).text,
                 speaker_prefix.text, line);
        disk_append_unsynced(log_file.text, whole);
    }
    pthread_mutex_unlock(&mutex);
}

bool log_document(const char *text, failure *why) {
    return terminal_write(STANDARD_OUTPUT, text) ||
           fail_errno(why, "cannot write to standard output");
}

bool log_has_live_line(void) { return !terminal_shared && terminal_is_there(); }

void log_live_line(const char *text) {
    if (!log_has_live_line()) return;
    pthread_mutex_lock(&mutex);
    if (*text || live_line.text[0]) {
        live_line = label_of("%.*s", log_terminal_width() - 1, text);
        draw_live_line(live_line.text);
    }
    pthread_mutex_unlock(&mutex);
}

int log_terminal_width(void) {
    const int width = terminal_width();
    return width > 0 ? width : DEFAULT_WIDTH;
}

void log_share_terminal(void) { terminal_shared = true; }

void log_keep_output_clear(void) { output_is_kept_clear = true; }
