/* --finish: the running jobs are the last.
 *
 * The request is in .cllucas/finish. It names the runs that it is meant for, so a later start takes
 * work as usual. It names their jobs too, so a worker that is started again after a crash or a
 * pause takes up its own. A run is known by its `started`, which its workers share. */
#pragma once

#include "work/settings.h"

/* Asks all that run in this folder. `jobs` gets the names of their jobs, for people. */
bool finish_request(listing *jobs, failure *why);

bool finish_is_asked(const work_settings *settings);
bool finish_allows(const work_settings *settings, const assignment *job);
bool finish_leaves_no_job(const work_settings *settings);

/* Whether this run waits when its queue is empty. */
bool waits_for_work(const work_settings *settings);
