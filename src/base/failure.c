#include "base/failure.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* The arguments may point into `why`, so the text is built beside it. */
#define RECORD(why, whose, format)                                                                 \
    do {                                                                                           \
        failure fresh = {.blame = (whose)};                                                        \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(fresh.text, sizeof fresh.text, format, arguments);                               \
        va_end(arguments);                                                                         \
        *(why) = fresh;                                                                            \
    } while (0)

bool fail(failure *why, const char *format, ...) {
    RECORD(why, BLAME_SYSTEM, format);
    return false;
}

bool fail_job(failure *why, const char *format, ...) {
    RECORD(why, BLAME_JOB, format);
    return false;
}

bool fail_input(failure *why, const char *format, ...) {
    RECORD(why, BLAME_INPUT, format);
    return false;
}

bool fail_errno(failure *why, const char *format, ...) {
    const int code = errno;
    RECORD(why, BLAME_SYSTEM, format);
    return fail(why, "%s: %s", why->text, strerror(code));
}
