#include "base/failure.h"

#include "base/disk.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* The arguments may point into `why`, so the text is built beside it. */
void failure_record(blame whose, bool with_errno, failure *why, const char *format, ...) {
    const int code = errno;
    failure fresh = {.blame = whose};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
    va_end(arguments);
    const size_t used = strlen(fresh.text);
    if (with_errno)
        snprintf(fresh.text + used, sizeof fresh.text - used, ": %s", disk_error_text(code));
    *why = fresh;
}
