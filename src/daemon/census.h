/* Which workers have let go of their cards, for a pause or a reload; and whether they saved first.
 */
#pragma once

#include "base/json_file.h"

/* Set the first two members, and zero the rest. */
typedef struct {
    int worker;    /* or ALL_WORKERS */
    bool only_own; /* those that this process supervises */

    json_t *busy;   /* the processes that any count has seen with a job */
    size_t workers; /* that the folder has in all; 0 if nothing runs in it */
    size_t holding; /* of those asked for: how many may still hold a card */
} census;

/* Counts afresh. Call it before the workers are asked, and then until none is holding. Fails, with
 * the cause, if one of them cannot save, or if a job that was running has ended unsaved. */
bool census_take(census *c, failure *why);
void census_free(census *c);
