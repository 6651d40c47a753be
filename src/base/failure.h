/* Why something failed, in words for the user. Functions that can fail take a `failure *` last,
 * fill it in, and return false or NULL. */
#pragma once

#include "platform.h"

#include <stdbool.h>

#define PRINTF_LIKE(index) __attribute__((format(PRINTF_DIALECT, index, (index) + 1)))
#define VPRINTF_LIKE(index) __attribute__((format(PRINTF_DIALECT, index, 0)))

typedef enum {
    BLAME_SYSTEM, /* a disk or a device, which other jobs would need too */
    BLAME_DEVICE, /* the same, and the device is known to have miscomputed or died */
    BLAME_JOB,    /* this job cannot run here, though others may */
    BLAME_INPUT,  /* what the user gave is wrong */
    BLAME_STOP,   /* a stop was requested during a wait, and nothing is lost */
} blame;

typedef struct {
    blame blame;
    char text[2048];
} failure;

void failure_record(blame whose, bool with_errno, failure *why, const char *format, ...)
    PRINTF_LIKE(4);
static inline bool failure_outcome(void) { return false; }

/* Each takes `why` and a printf format, whose arguments may include why->text. Each gives false,
 * for `return fail(...)`. */
#define fail(...) (failure_record(BLAME_SYSTEM, false, __VA_ARGS__), failure_outcome())
#define fail_errno(...) (failure_record(BLAME_SYSTEM, true, __VA_ARGS__), failure_outcome())
#define fail_device(...) (failure_record(BLAME_DEVICE, false, __VA_ARGS__), failure_outcome())
#define fail_job(...) (failure_record(BLAME_JOB, false, __VA_ARGS__), failure_outcome())
#define fail_input(...) (failure_record(BLAME_INPUT, false, __VA_ARGS__), failure_outcome())

/* Rewords a failure and keeps its blame. */
#define fail_again(why, ...)                                                                       \
    (failure_record((why)->blame, false, why, __VA_ARGS__), failure_outcome())

/* Whether the job or its input was at fault, and the machine is sound. */
static inline bool is_refusal(blame whose) { return whose == BLAME_JOB || whose == BLAME_INPUT; }
