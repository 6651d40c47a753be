/* A job's check on the host, on another thread: it takes most of a minute, and cannot be
 * interrupted. */
#pragma once

#include "mersenne/sequence.h"

typedef struct background_check background_check;

background_check *background_check_start(const test_state *state);
bool background_check_is_done(const background_check *check);
/* Call this once the check is done. It fails if there was no verdict. */
bool background_check_verdict(const background_check *check, bool *passed, failure *why);
const test_state *background_check_state(const background_check *check);
void background_check_discard(background_check *check); /* never waits; accepts NULL */
