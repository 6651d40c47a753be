#include "base/terminal.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

bool terminal_write(stream to, const char *text) {
    FILE *file = to == STANDARD_OUTPUT ? stdout : stderr;
    return fputs(text, file) >= 0 && fflush(file) == 0;
}

bool terminal_is_there(void) { return isatty(STDOUT_FILENO); }

int terminal_width(void) {
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void terminal_clear_line(void) {
    fputs("\r\033[K", stdout);
    fflush(stdout);
}

bool terminal_is_own_window(void) { return false; }
void terminal_ignore_clicks(void) {}
void terminal_restore(void) {}
