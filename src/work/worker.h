/* A process that runs jobs on one device. Each function returns true for a stop on request too. */
#ifndef CLLUCAS_WORK_WORKER_H
#define CLLUCAS_WORK_WORKER_H

#include "work/assignment.h"
#include "work/settings.h"

bool worker_run_one(const assignment *job, const work_settings *settings, failure *why);
bool worker_serve_queue(const work_settings *settings, failure *why);

#endif
