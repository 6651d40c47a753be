/* The command line. As in clLucas, a long name may follow a single dash. */
#pragma once

#include "cli/options.h"

/* What is left once the flags are read. */
typedef struct {
    char **words;
    size_t count;
} operands;

/* May be called again, to lay the flags over the settings file. */
bool flags_read(int argc, char **argv, choices *chosen, operands *rest, failure *why);

/* The option that a misspelt name may have meant; NULL if the name is right, or if none is near it.
 * A _ counts as a -. */
const option_spec *option_resembling(const char *name);

/* After wrong usage: if one of the arguments is such a name, `why` says that instead. A misspelling
 * after one dash may have been read as letters and a value, with any error as the outcome. */
void suggest_for_arguments(char *const *arguments, failure *why);
