/* How a check has ended on each device: as lines for people, and with --json as one document. */
#pragma once

#include "base/folders.h"
#include "base/json_file.h"
#include "engine/measure.h"

typedef struct {
    label title; /* Device 0 (its name) */
    enum { NOT_CHECKED, PASSED, FAILED } outcome;
    failure why;    /* if it has failed */
    json_t *record; /* to which the check adds what it has found */
} device_verdict;

typedef struct {
    device_verdict *of;
    size_t count;
} verdict_list;

/* The names are as invocation_devices gives them; NULL stands for the one CPU core of GMP. */
verdict_list verdicts_begin(const listing *devices, bool needs_fp64);
void verdicts_free(verdict_list *list);
#define auto_verdict_list RELEASED_BY(verdicts_free) verdict_list

size_t verdicts_count_failed(const verdict_list *list);

/* Sets `why` to the first device's cause, if every one has refused the user's options. */
bool verdicts_are_all_refusals(const verdict_list *list, failure *why);

void verdicts_show(const verdict_list *list, const char *passed, const char *failed);
bool verdicts_show_json(const verdict_list *list, failure *why);

/* The rows of the self-test and of the report have one form in JSON. `why` may be NULL. */
json_t *row_of_check(const char *test, const char *engine_name, modulus number, const char *result,
                     const failure *why);
void row_put_measurement(json_t *row, uint32_t length, measurement m);
