/* Everything that cllucas says. Lines appear at once and whole, from any thread. */
#pragma once

#include "base/failure.h"

/* From now on, also append each line to this file, with the time and `speaker`. A process that
 * shares its standard error with others can name itself there too. */
bool log_open_file(const char *file, const char *speaker, bool name_on_console, failure *why);

void log_output(const char *format, ...) PRINTF_LIKE(1); /* standard output, for scripts */
void log_note(const char *format, ...) PRINTF_LIKE(1);   /* standard error, for people */
void log_detail(const char *format, ...) PRINTF_LIKE(1); /* the file alone */

/* Writes the text unchanged, to standard output alone. */
bool log_document(const char *text, failure *why);

/* Like log_output, but the file gets at most one such line a minute. */
void log_routine_output(const char *format, ...) PRINTF_LIKE(1);

/* The live line at the foot of a terminal, which other lines push down. "" removes it. */
bool log_has_live_line(void);
void log_live_line(const char *text);
int log_terminal_width(void);

/* Several processes share the terminal: give up the live line. */
void log_share_terminal(void);
