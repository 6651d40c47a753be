/* The names of files. */
#pragma once

#include "base/failure.h"

/* One longer than the system allows, so that a name that was cut short is refused when used. */
typedef struct {
    char text[LONGEST_PATH + 1];
} path;

path path_of(const char *format, ...) PRINTF_LIKE(1);
path path_folder(const char *file);
const char *path_last_part(const char *file);
bool path_absolute(const char *name, path *absolute, failure *why);

/* What a symbolic link leads to; for anything else, the same file. */
path path_followed(const char *name);

path path_for_shell(const char *name); /* quoted, for the user to paste into a command */
