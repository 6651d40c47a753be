/* Starting programs. After a failure these return NULL, and errno has the cause. */
#pragma once

#include "base/windows/api.h"

/* A copy of this program, which ends when this process does. Its standard input is a pipe that
 * goes both ways, and `channel` the other end. */
HANDLE spawn_self(const char *const *arguments, HANDLE *channel);

/* Its output goes to standard error, since scripts read ours. */
HANDLE spawn_program(const wchar_t *file, const char *const *arguments);
