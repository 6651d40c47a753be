/* cllucas.cfg, in libconfig's syntax. Each key is the long name of a flag. */
#pragma once

#include "cli/options.h"

bool settings_file_read(const char *file, choices *chosen, failure *why);

/* The same for text that the file does not hold yet, and which this changes. */
bool settings_text_read(const char *file, char *text, choices *chosen, failure *why);
