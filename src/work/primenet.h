/* The files through which AutoPrimeNet, in its --prpll mode, sees our work. */
#pragma once

#include "work/settings.h"

/* Writes cllucas-<p>/<p>-<iteration>.<prefix>, in place of the one before. */
bool primenet_publish_progress(const claim *c, const test_state *state, failure *why);
bool primenet_list_progress(const claim *c, listing *files, failure *why); /* adds to the list */

/* AutoPrimeNet supposes a week for each job until it sees some progress. */
enum { FIRST_PROGRESS_SECONDS = 5 };

/* Notes, once each, the queues with such names that none of so many workers will read. */
void primenet_note_unserved_queues(const work_settings *settings, size_t workers);
