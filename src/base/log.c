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
static bool terminal_shared;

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

typedef enum { UNSHOWN, AS_OUTPUT, AS_NOTE } showing;

/* A failed write has nowhere to be reported, and must not end a test. */
VPRINTF_LIKE(3)
static void say(showing shown, bool to_file, const char *format, va_list arguments) {
    char line[LONGEST_LINE], whole[LONGEST_LINE + 3 * sizeof(label)];
    vsnprintf(line, sizeof line, format, arguments);
    make_printable(line); /* quoted input must not forge lines */

    pthread_mutex_lock(&mutex);
    if (shown != UNSHOWN) {
        if (live_line.text[0]) draw_live_line("");
        if (shown == AS_NOTE) {
            snprintf(whole, sizeof whole, "cllucas: %s%s\n", console_prefix.text, line);
        } else {
            snprintf(whole, sizeof whole, "%s\n", line);
        }
        terminal_write(shown == AS_NOTE ? STANDARD_ERROR : STANDARD_OUTPUT, whole);
        if (live_line.text[0]) draw_live_line(live_line.text);
    }
    if (to_file && log_file.text[0]) {
        snprintf(whole, sizeof whole, "%s %s%s\n", clock_local_text().text, speaker_prefix.text,
                 line);
        disk_append_unsynced(log_file.text, whole);
    }
    pthread_mutex_unlock(&mutex);
}

bool log_document(const char *text, failure *why) {
    return terminal_write(STANDARD_OUTPUT, text) ||
           fail_errno(why, "cannot write to standard output");
}

void log_output(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(AS_OUTPUT, true, format, arguments);
    va_end(arguments);
}

void log_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(AS_NOTE, true, format, arguments);
    va_end(arguments);
}

void log_detail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(UNSHOWN, true, format, arguments);
    va_end(arguments);
}

void log_routine_output(const char *format, ...) {
    static double next_in_file;
    const bool to_file = clock_seconds() >= next_in_file;
    if (to_file) next_in_file = clock_seconds() + ROUTINE_SECONDS;
    va_list arguments;
    va_start(arguments, format);
    say(log_has_live_line() ? UNSHOWN : AS_OUTPUT, to_file, format, arguments);
    va_end(arguments);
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
