/* One run of the program: the flags and the settings file, understood and checked. */
#pragma once

#include "cli/exponent_list.h"
#include "cli/flags.h"
#include "work/settings.h"

typedef struct {
    char **argv;
    path typed_in; /* the current folder before --dir */
    choices chosen;
    operands rest;
    const option_spec *command; /* NULL to work through the queue */
    work_settings work;
    double time_limit; /* in seconds, or INFINITY */
} invocation;

/* Enters --dir, which is created if need be. Root then becomes that folder's owner. */
bool invocation_read(invocation *run, char **argv, failure *why);

/* Reads the same command line again, with the settings file as it is now. Free the choices of
 * `fresh` in any case. */
bool invocation_read_again(const invocation *run, invocation *fresh, failure *why);

/* Has a stop requested early enough for the time limit. invocation_read does this itself. */
void invocation_mind_time_limit(const invocation *run);

/* The command line for a copy of this process that is started in the working folder. It depends
 * neither on the settings file nor on where the command was typed, since either may have gone. */
listing invocation_as_arguments(const invocation *run);

path invocation_settings_file(const invocation *run);

/* A file named on the command line: as typed if there is one, and otherwise in --dir. */
path invocation_file(const invocation *run, const char *name);

#define FACTORS_USAGE                                                                              \
    "--factors goes with -e and --prp, --pminus1 or --ecm, or with --add or --verify"

number_form invocation_bare_form(const invocation *run); /* for a list of exponents */

/* The exponents that follow the command, each of which must suit the request; or if there are none,
 * the usual ones, which end with 0 and of which the first must. */
bool invocation_exponents(const invocation *run, engine_request request, const uint32_t *usual,
                          exponent_list *list, failure *why);

/* The devices that -d names, each checked; if it names none, one empty name, or all for a stress
 * test. Free the list in any case. */
bool invocation_devices(const invocation *run, listing *devices, failure *why);

/* The request for a job, which uses one device: the first that -d names. */
bool invocation_engine(const invocation *run, engine_request *request, failure *why);
