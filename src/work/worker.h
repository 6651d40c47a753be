/* A process that runs jobs on one device. */
#pragma once

#include "work/settings.h"

/* The working folder may be deleted or replaced while a daemon runs in it. This enters the folder
 * that now has its name, and fails if it has gone and none has. */
bool working_folder_follow(const work_settings *settings, failure *why);

/* A job from the command line. It is finished, stopped or has failed. */
run_outcome worker_run_one(const assignment *job, const work_settings *settings, failure *why);

/* Returns true for a stop on request too. */
bool worker_serve_queue(const work_settings *settings, failure *why);

/* For a process that is about to end suddenly: counts that against its job. Returns whether there
 * was one, and a process that takes this one's place will know. */
bool worker_blame_job(const failure *why);
