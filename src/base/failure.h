/* Why something failed, in words for the user. Functions that can fail take a `failure *` last,
 * fill it in, and return false or NULL. */
#ifndef CLLUCAS_BASE_FAILURE_H
#define CLLUCAS_BASE_FAILURE_H

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef enum {
    BLAME_SYSTEM, /* a disk or a device, which other jobs would need too */
    BLAME_JOB,    /* this job cannot run here, though others may */
    BLAME_INPUT,  /* what the user gave is wrong */
    BLAME_STOP,   /* a stop was requested during a wait, and nothing is lost */
} blame;

typedef struct {
    blame blame;
    char text[2048];
} failure;

/* Each returns false, for `return fail(...)`. The arguments may include why->text. */
bool fail(failure *why, const char *format, ...) PRINTF_LIKE(2);
bool fail_job(failure *why, const char *format, ...) PRINTF_LIKE(2);
bool fail_input(failure *why, const char *format, ...) PRINTF_LIKE(2);
bool fail_errno(failure *why, const char *format, ...) PRINTF_LIKE(2); /* appends strerror */

#endif
