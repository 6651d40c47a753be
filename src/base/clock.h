#pragma once

#include "base/text.h"

double clock_seconds(void);          /* from an arbitrary start; never goes back */
double clock_calendar_seconds(void); /* since 1970, as files count time */
void clock_sleep(double seconds);

label clock_utc_text(void);                      /* 2026-01-31 12:00:00 */
label clock_local_text(double calendar_seconds); /* the same, in the user's time zone */
