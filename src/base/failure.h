/* Why something failed, in words for the user. Functions that can fail take a `failure *` last,
 * fill it in, and return false or NULL. */
#ifndef CLLUCAS_BASE_FAILURE_H
#define CLLUCAS_BASE_FAILURE_H

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef struct {
    bool bad_input; /* the request was at fault, so that trying it again cannot help */
    char text[2048];
} failure;

/* Each returns false, for `return fail(...)`. The arguments may include why->text. */
bool fail(failure *why, const char *format, ...) PRINTF_LIKE(2);
bool fail_input(failure *why, const char *format, ...) PRINTF_LIKE(2);
bool fail_errno(failure *why, const char *format, ...) PRINTF_LIKE(2); /* appends strerror */

#endif
