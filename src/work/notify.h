/* Runs the user's program, if the settings name one. Its failure is logged and no more. */
#ifndef CLLUCAS_WORK_NOTIFY_H
#define CLLUCAS_WORK_NOTIFY_H

#include "work/settings.h"

/* PROGRAM result <the line for people> <the JSON line> */
void notify_result(const work_settings *settings, const char *announcement, const char *json);

/* PROGRAM failure <the message> */
void notify_failure(const work_settings *settings, const failure *why);

#endif
