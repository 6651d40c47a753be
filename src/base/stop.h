/* Stopping on request. */
#pragma once

#include "base/failure.h"

/* Takes over SIGINT, SIGTERM, SIGHUP and SIGUSR1; on Windows, Ctrl-C, the closing of the console
 * and the end of the user's session. Call it before any other thread starts. */
bool stop_start_watching(failure *why);

bool stop_requested(void);
unsigned stop_request_count(void);
void stop_request(void);

/* Makes a request at this time of the calendar, which goes on while a machine sleeps. A later call
 * moves that time, and INFINITY is never. */
void stop_request_at(double calendar_seconds);

/* Sleeps, but wakes for a stop request. Returns false if there is one. */
bool stop_sleep(double seconds);

/* Brackets long work that cannot poll for a request, such as building kernels, when there is
 * nothing to save. A request then ends the process at once, with exit status 0. May be nested. */
void stop_allow_exit(void);
void stop_forbid_exit(void);

/* The same from now on for a check, which has then not passed: the exit status is 1. */
void stop_allow_failure(const char *check);

/* Says why, and ends the process with status 1; or with NULL, as stopped on request. */
_Noreturn void stop_exit_at_once(const failure *why);

/* Runs just before any such sudden exit. `why` is NULL for a stop on request. */
void stop_set_exit_handler(void (*handler)(const failure *why));
