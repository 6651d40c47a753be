/* The command line. As in clLucas, a long name may follow a single dash. */
#ifndef CLLUCAS_CLI_FLAGS_H
#define CLLUCAS_CLI_FLAGS_H

#include "cli/options.h"

/* What is left once the flags are read. */
typedef struct {
    char **words;
    size_t count;
} operands;

/* May be called again, to lay the flags over the settings file. */
bool flags_read(int argc, char **argv, choices *chosen, operands *rest, failure *why);

#endif
