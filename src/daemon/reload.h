/* Asking the daemons of a folder to read their settings again. The request is a random token in
 * .cllucas/reload, and each daemon answers in its status file. */
#pragma once

#include "base/text.h"

/* Waits for the answers, and fails with the first refusal. */
bool reload_request(failure *why);

/* For a daemon to call: whether there is a request that it has not answered. */
bool reload_is_requested(label *token);
/* `refusal` is NULL if it has reloaded. It is about the settings, unless a worker `is_unsaved`. */
void reload_answer(label token, const failure *refusal, bool is_unsaved);
