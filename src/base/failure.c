#include "base/failure.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 3, 0))) static void describe(failure *why, bool bad_input,
                                                           const char *format, va_list arguments) {
    failure fresh = {.bad_input = bad_input};
    vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
    *why = fresh;
}

bool fail(failure *why, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    describe(why, false, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_input(failure *why, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    describe(why, true, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_errno(failure *why, const char *format, ...) {
    const char *cause = strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    describe(why, false, format, arguments);
    va_end(arguments);
    return fail(why, "%s: %s", why->text, cause);
}
