/* The status as one page of HTML, which has no scripts and loads nothing. */
#pragma once

#include "work/settings.h"

/* The caller frees it. NULL after a failure. */
char *status_page(const work_settings *settings, failure *why);
