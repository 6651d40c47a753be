/* The queue's jobs that wait only for the host, as for a gcd, while the device goes on to other
 * jobs. Each keeps its claim, so no worker takes its line again. */
#pragma once

#include "work/settings.h"

/* Takes over the claim and `pending`, unless it returns false: then the caller must wait itself. */
bool undecided_add(const claim *c, const assignment *job, const char *queue_file,
                   pending_job *pending);

/* Reports those that are decided. */
void undecided_tend(const work_settings *settings);

/* Waits for the oldest, or for a stop request. False if there is none. */
bool undecided_await(const work_settings *settings);

/* Gives up the waiting jobs. Their checkpoints stay, and the next start repeats the host's part. */
void undecided_abandon(void);
