/* The files in .cllucas/ in which each process says what it is doing, for --status.
 *
 * A process holds the lock of its file for as long as it lives, and removes the file when it ends
 * in good order. So a file that nobody holds is that of a process that died. A failure to write
 * one is logged once, and stops nothing. */
#pragma once

#include "mersenne/run/options.h"

#include <jansson.h>

/* The energy that the card has used for a job is counted with the status, and is kept beside the
 * job's checkpoints. A failure to save it costs only that figure. */
void energy_begin(const claim *c);
void energy_save(const claim *c);
path energy_file(const claim *c);

/* A process has one file. `worker` is its number, or -1 for the daemon that runs the workers.
 * While it has a job, it adds to its history every `sample_seconds`. */
void status_file_open(int worker, double sample_seconds);
void status_file_close(void);                 /* from any thread */
void status_file_abandon(const failure *why); /* the same, but it stays, with this `failure` */
void status_file_move(void);                  /* to the folder that is current now */

/* Takes over `value`, which stays in the status. For a process that has no job just now. */
void status_file_say(const char *key, json_t *value);

/* Sets one of these keys to the cause, or removes it if that is NULL. The first says that the last
 * job ended badly, and the second that a job waits for its save to succeed. */
#define STATUS_FAILURE "failure"
#define STATUS_UNSAVED "unsaved"
void status_file_say_trouble(const char *key, const failure *why);

/* The program for which this process, or its workers, are paused; or "". */
void status_file_say_pausing_program(const char *name);

/* The assignment_key of the job whose progress follows. */
void status_file_say_line(const char *key);

void status_file_say_idle(void);
void status_file_say_progress(const progress *now); /* call it as often as you like */

/* Every status, each with "alive" and "age_seconds" added. */
json_t *status_files_read(failure *why);
