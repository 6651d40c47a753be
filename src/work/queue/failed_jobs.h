/* One worker's jobs that have failed, and when each is to be tried again.
 *
 * They are kept in .cllucas/, for --status and for the process that takes this one's place. A try
 * is entered as a failure before it begins, so that a crash counts too. */
#pragma once

#include "job/job.h"

#define STATUS_FOLDER ".cllucas"

enum { MOST_TRIES = 3 };

typedef struct {
    path file;
    json_t *jobs;
    bool is_saved;
} failed_jobs;

/* A new start of the program tries every job afresh. */
void failed_jobs_forget_earlier_runs(void);

/* `owner` is the process that the user started: this one, or its supervisor. */
void failed_jobs_open(failed_jobs *failed, int owner, uint32_t worker);
void failed_jobs_close(failed_jobs *failed);

void failed_jobs_begin_try(failed_jobs *failed, const assignment *job);
void failed_jobs_forget(failed_jobs *failed, const assignment *job);

/* A job that gets further than ever before has a clean record again. */
void failed_jobs_note_progress(failed_jobs *failed, const assignment *job, uint32_t iteration);

/* Returns whether the job is now set aside: at once if it was refused, or else after MOST_TRIES. */
bool failed_jobs_record(failed_jobs *failed, const assignment *job, const failure *why);

/* Why the job is set aside, or NULL if it may run. The wait doubles with each failure, and ends
 * early if the job's start file changes. `is_news` is set the first time that a cause is given. */
const char *failed_jobs_cause(failed_jobs *failed, const assignment *job, bool *is_news);

/* Counts the jobs that are set aside for failing, and were not merely refused. */
size_t failed_jobs_count(const failed_jobs *failed);

/* For --status: every worker's jobs that are set aside, by their assignment_key without an id. */
json_t *failed_jobs_read_all(failure *why);
