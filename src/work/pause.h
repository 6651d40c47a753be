/* Which workers are paused, in .cllucas/paused: a JSON object with `all`, and with a worker's
 * number for each exception. Its `token` is new after each pause that covers worker 0. */
#pragma once

#include "base/text.h"

enum { ALL_WORKERS = -1, MOST_WORKERS = 256 };

bool pause_set(int worker, bool is_paused, failure *why);

/* This is cheap to call while the file stays the same. For ALL_WORKERS, it is the rule without its
 * exceptions. */
bool worker_is_paused(int worker);

/* A test from the command line counts as worker 0, but obeys only a pause that comes after its
 * start. So it calls the first of these, and tells others the token that this returns. */
label pause_ignore_present(void);
label pause_token(void);
