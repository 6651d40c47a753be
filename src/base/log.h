/* Everything that cllucas says. Lines appear at once and whole, from any thread. */
#pragma once

#include "base/failure.h"

/* From now on, also append each line to this file, with the time and `speaker`. A process that
 * shares its standard error with others can name itself there too. */
bool log_open_file(const char *file, const char *speaker, bool name_on_console, failure *why);

/* Where a line is shown. Each also goes to the file. */
typedef enum {
    AS_OUTPUT,  /* on standard output, for scripts */
    AS_ROUTINE, /* the same, unless there is a live line; the file gets at most one a minute */
    AS_NOTE,    /* on standard error, for people */
    AS_DETAIL,  /* nowhere */
} showing;

void log_line(showing shown, const char *format, ...) PRINTF_LIKE(2);
#define log_output(...) log_line(AS_OUTPUT, __VA_ARGS__)
#define log_note(...) log_line(AS_NOTE, __VA_ARGS__)
#define log_detail(...) log_line(AS_DETAIL, __VA_ARGS__)

/* Writes the text unchanged, to standard output alone. */
bool log_document(const char *text, failure *why);

/* The live line at the foot of a terminal, which other lines push down. "" removes it. */
bool log_has_live_line(void);
void log_live_line(const char *text);
int log_terminal_width(void);

/* From now on standard output is for a document alone, and its lines go to standard error. */
void log_keep_output_clear(void);

/* Several processes share the terminal: give up the live line. */
void log_share_terminal(void);
