/* Standard output and standard error, which may be a terminal. Say things through log.h. */
#pragma once

#include <stdbool.h>

typedef enum { STANDARD_OUTPUT, STANDARD_ERROR } stream;

/* UTF-8, at once. After a failure errno has the cause. */
bool terminal_write(stream to, const char *text);

/* These three are about standard output. */
bool terminal_is_there(void);
int terminal_width(void); /* 0 if it is unknown */
void terminal_clear_line(void);

/* Whether the window was made for this process, as by a double click, and will go with it. */
bool terminal_is_own_window(void);

/* A click in a Windows console begins a selection, and all that write to it then stand still. The
 * second puts back what the first has changed, for the shell that shares the console. */
void terminal_ignore_clicks(void);
void terminal_restore(void);
