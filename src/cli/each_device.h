/* A check or a timing covers every device that -d names. */
#pragma once

#include "cli/invocation.h"

/* `request` is the user's, with one device. */
typedef bool device_check(const invocation *run, engine_request request, void *context,
                          failure *why);

/* With several devices, one that fails does not hold up the next, each gets a verdict at the end,
 * and the whole fails if any does. A check that `uses_engine` runs only once on GMP, which has no
 * device. */
bool check_each_device(const invocation *run, bool uses_engine, device_check *check, void *context,
                       failure *why);

/* For --json: each takes over a value, for the record of the device that is being checked. */
void record_fact(const char *key, json_t *value);
void record_row(json_t *row);

/* A setting that is meant for jobs holds a check or a timing back too, so this says so. */
void note_restraint(restraint limits);
