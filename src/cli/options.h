/* Everything that the user can choose, by a flag or in the settings file, in one table.
 * --help prints it, and the man page and the completion are made from that. */
#pragma once

#include "base/folders.h"

/* Texts are NULL if not chosen. A command with no value of its own is "". */
typedef struct {
    char *exponent, *daemon, *status, *self_test, *memtest, *benchmark, *tune, *verify, *fft_test;
    char *report, *list_devices, *help, *version, *as_helper;
    char *add, *pause, *resume, *finish, *stress, *reload, *clean, *setup_primenet;

    bool prp, plus_one, json, plain_opencl, autoprimenet, check_roundoff, aggressive, restarted;
    bool pminus1, ecm, pminus1_first, keep_stage1, ll, html, prometheus, yes;
    int64_t worker, status_seconds, duty, max_temperature, started;
    int64_t iterations, shift, proof_power, threads, local_memory, polite;
    int64_t checkpoint_iterations, checkpoint_seconds, jacobi_seconds, hang_seconds;
    char *dir, *config, *devices, *engine, *fft_length, *plan, *save_folder, *proof_folder,
        *proof_disk;
    char *user, *computer, *work_file, *results_file, *log_file, *notify, *ll_check;
    char *b1, *b2, *curves, *sigma, *trial_factor, *export_file, *stage2, *device_memory,
        *status_folder, *factors;
    char *pause_while, *pause_for, *time_limit, *as_worker;
} choices;

/* A negation turns off a switch that is on by default. */
typedef enum {
    OPTION_COMMAND,
    OPTION_SWITCH,
    OPTION_NEGATION,
    OPTION_NUMBER,
    OPTION_TEXT
} option_type;

typedef struct {
    const char *name; /* in the settings file, with _ for - */
    char letter;      /* or 0 */
    option_type type;
    size_t offset; /* in `choices` */
    const char
        *argument;    /* its name in the help; [=X] and [X] are optional, a|b a choice; or NULL */
    const char *help; /* NULL to leave it out of the help */
    bool is_setting;  /* it may stand in the settings file */
    int64_t least, most;
} option_spec;

extern const option_spec OPTIONS[];
extern const size_t OPTION_COUNT;

choices choices_default(void);
void choices_free(choices *chosen);

/* Adds the flags that would give these choices. */
void choices_list_flags(const choices *chosen, listing *flags);

/* `value` is as it would be typed after the flag; for a switch, NULL is on and "" is off. */
bool option_set(const option_spec *option, const char *value, choices *chosen, failure *why);

/* Leaves `seconds` as it is if the value is NULL. */
bool option_duration(const char *name, const char *value, double *seconds, failure *why);

/* The command's row, or NULL if there is none. Fails if there are two. */
bool choices_command(const choices *chosen, const option_spec **command, failure *why);
