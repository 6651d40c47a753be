#include "cli/options.h"

#include "base/deadline.h"
#include "engine/engine.h"
#include "mersenne/proof_spans.h"
#include "mersenne/run/options.h"
#include "work/pause.h"

#include <inttypes.h>
#include <string.h>

#define COMMAND(name, letter, field, argument, help)                                               \
    { name, letter, OPTION_COMMAND, offsetof(choices, field), argument, help, false, 0, 0 }
#define SWITCH(name, letter, field, where, help)                                                   \
    { name, letter, OPTION_SWITCH, offsetof(choices, field), NULL, help, where, 0, 0 }
#define NEGATION(name, field, help)                                                                \
    { name, 0, OPTION_NEGATION, offsetof(choices, field), NULL, help, false, 0, 0 }
#define TEXT(name, letter, field, argument, where, help)                                           \
    { name, letter, OPTION_TEXT, offsetof(choices, field), argument, help, where, 0, 0 }
#define NUMBER(name, letter, field, least, most, where, help)                                      \
    { name, letter, OPTION_NUMBER, offsetof(choices, field), "N", help, where, least, most }

enum { FLAG_ONLY, SETTING, YEAR_SECONDS = 366 * 24 * 3600 };

const option_spec OPTIONS[] = {
    COMMAND("exponent", 'e', exponent, "P", "test 2^P - 1; also several, or a range as 9000-10000"),
    COMMAND("daemon", 0, daemon, NULL, "work through the queue, then wait for more"),
    COMMAND("status", 0, status, NULL, "show the workers, the queue and recent results"),
    COMMAND("add", 0, add, NULL, "check the lines or exponents that follow, and queue them"),
    COMMAND("pause", 0, pause, "[=WORKER]", "save, and free the cards or one worker's"),
    COMMAND("resume", 0, resume, "[=WORKER]", "go on after a pause"),
    COMMAND("finish", 0, finish, NULL, "have the daemon end its running jobs, and then exit"),
    COMMAND("reload", 0, reload, NULL, "have the daemon read its settings again"),
    COMMAND("clean", 0, clean, NULL,
            "list the work that no job needs, or that of the exponents given"),
    COMMAND("setup-primenet", 0, setup_primenet, "FILE",
            "prepare the folder for this autoprimenet.py"),
    COMMAND("self-test", 'r', self_test, "[=WHAT]",
            "check the device; WHAT is full, factoring or lengths"),
    COMMAND("memtest", 0, memtest, "[=MIB]", "check the device's memory"),
    COMMAND("stress", 0, stress, "DURATION", "load and check every card for a time such as 30m"),
    COMMAND("benchmark", 0, benchmark, NULL, "time an iteration of each exponent that follows"),
    COMMAND("tune", 0, tune, NULL, "find and remember the fastest plan for each"),
    COMMAND("report", 0, report, NULL, "check and time the device, and write a text to send us"),
    COMMAND("verify", 0, verify, "FILE", "check a PRP proof"),
    COMMAND("fft-test", 0, fft_test, NULL, "check the FFT library, on any shapes that follow"),
    COMMAND("list-devices", 0, list_devices, NULL, "show the OpenCL devices"),
    COMMAND("help", 'h', help, NULL, "show this"),
    COMMAND("version", 'v', version, NULL, "show the version"),
    COMMAND("as-helper", 0, as_helper, NULL, NULL),

    SWITCH("prp", 0, prp, FLAG_ONLY, "with -e or --benchmark, PRP in place of Lucas-Lehmer"),
    SWITCH("plus-one", 0, plus_one, FLAG_ONLY, "exponents mean 2^P + 1; or write F20 or W986191"),
    TEXT("trial-factor", 0, trial_factor, "[LO-HI]", FLAG_ONLY,
         "with -e, try all factors of LO to HI bits (chosen)"),
    SWITCH("pminus1", 0, pminus1, FLAG_ONLY, "with -e, seek a factor by the P-1 method"),
    SWITCH("ecm", 0, ecm, FLAG_ONLY, "with -e, seek a factor with elliptic curves"),
    TEXT("b1", 0, b1, "N", FLAG_ONLY, "first bound of P-1 or ECM, such as 5e5 or 500K (chosen)"),
    TEXT("b2", 0, b2, "N", FLAG_ONLY, "second bound, or 0 for no stage 2 (chosen)"),
    TEXT("curves", 0, curves, "N", FLAG_ONLY, "how many curves ECM tries (chosen; 100 with --b1)"),
    TEXT("sigma", 0, sigma, "S", FLAG_ONLY, "ECM's first curve, as GMP-ECM's -sigma 0:S (random)"),
    TEXT("factors", 0, factors, "F1,F2", FLAG_ONLY,
         "known factors, for PRP, P-1, ECM, --add or --verify"),
    TEXT("export", 0, export_file, "FILE", SETTING,
         "add stage 1's results there, for GMP-ECM to resume"),
    SWITCH("pminus1-first", 0, pminus1_first, SETTING,
           "run P-1 before a test whose line says it is not done (on)"),
    NEGATION("no-pminus1-first", pminus1_first, "run such a test at once"),
    TEXT("stage2", 0, stage2, "pairing|polynomial|cheaper", SETTING,
         "the method of P-1's stage 2 (cheaper)"),
    SWITCH("keep-stage1", 0, keep_stage1, SETTING,
           "keep stage 1's result, for higher bounds later"),
    TEXT("device-memory", 0, device_memory, "GIB", SETTING,
         "limit for P-1 and ECM (half; more with no display)"),
    NUMBER("iterations", 0, iterations, 1, UINT32_MAX, FLAG_ONLY,
           "stop after iteration N; save, but write no result"),
    NUMBER("shift", 0, shift, 0, MAX_EXPONENT, FLAG_ONLY, "starting shift of a new test (random)"),
    NUMBER("proof-power", 0, proof_power, 0, MAX_PROOF_POWER, SETTING,
           "0 for no proof (by exponent and disk space)"),
    SWITCH("json", 0, json, FLAG_ONLY, "with --status, --benchmark or a check, print JSON"),
    SWITCH("html", 0, html, FLAG_ONLY, "with --status, print a web page"),
    SWITCH("prometheus", 0, prometheus, FLAG_ONLY, "with --status, print Prometheus's text format"),
    SWITCH("yes", 0, yes, FLAG_ONLY, "with --clean, remove what it lists"),
    TEXT("for", 0, pause_for, "DURATION", FLAG_ONLY,
         "with --pause, resume after a time such as 2h"),
    TEXT("time-limit", 0, time_limit, "DURATION", SETTING,
         "save and exit within a time such as 90m"),
    NUMBER("worker", 0, worker, 0, MOST_WORKERS - 1, FLAG_ONLY,
           "with --add and --autoprimenet, whose queue (0)"),

    TEXT("devices", 'd', devices, "LIST", SETTING,
         "numbers, PCI addresses, UUIDs or all (best GPU)"),
    TEXT("engine", 0, engine, "fft|ntt|gmp", SETTING,
         "doubles, exact integers or the CPU (the fastest)"),
    TEXT("fft-length", 'f', fft_length, "WORDS", FLAG_ONLY,
         "such as 73728 or 72K (the shortest that is safe)"),
    TEXT("plan", 0, plan, "PLAN", SETTING, "a form such as portable, or a full plan (fastest)"),
    NUMBER("threads", 0, threads, 32, 1024, SETTING, "most threads in a work group"),
    NUMBER("local-memory", 0, local_memory, 4, 1024, SETTING,
           "most KiB of local memory for a work group"),
    SWITCH("plain-opencl", 0, plain_opencl, SETTING,
           "use nothing particular to the device's maker"),
    NUMBER("duty", 0, duty, 1, 100, SETTING, "keep the GPU busy for N percent of the time (100)"),
    NUMBER("max-temperature", 0, max_temperature, 30, 120, SETTING,
           "slow down to stay below N degrees Celsius"),
    TEXT("pause-while", 0, pause_while, "LIST", SETTING,
         "free the card while one of these programs runs"),
    NUMBER("polite", 0, polite, 0, UINT32_MAX, SETTING,
           "let the GPU idle every N iterations (0: never)"),
    SWITCH("aggressive", 0, aggressive, FLAG_ONLY, "the same as -polite 0"),
    SWITCH("check-roundoff", 't', check_roundoff, FLAG_ONLY,
           "check round-off on every iteration (always on)"),

    NUMBER("checkpoint-iterations", 'c', checkpoint_iterations, 1, UINT32_MAX, SETTING,
           "print a line and save every N (print every 10000)"),
    NUMBER("checkpoint-seconds", 0, checkpoint_seconds, 1, YEAR_SECONDS, SETTING,
           "save at least this often (300)"),
    TEXT("ll-check", 0, ll_check, "jacobi|twin", SETTING,
         "twin runs LL tests twice at once (jacobi)"),
    NUMBER("jacobi-seconds", 0, jacobi_seconds, 1, YEAR_SECONDS, SETTING,
           "between Jacobi checks (3600)"),
    NUMBER("hang-seconds", 0, hang_seconds, 1, YEAR_SECONDS, SETTING,
           "give up on a silent device or worker (120)"),

    TEXT("dir", 0, dir, "FOLDER", FLAG_ONLY, "where the job's files live (.)"),
    TEXT("config", 0, config, "FILE", FLAG_ONLY, "settings file (cllucas.cfg)"),
    TEXT("save-folder", 's', save_folder, "FOLDER", SETTING,
         "keep a copy of every checkpoint there"),
    TEXT("proof-folder", 0, proof_folder, "FOLDER", SETTING, "keep the proof's points there (.)"),
    TEXT("proof-disk", 0, proof_disk, "SIZE", SETTING,
         "most room for all tests' points, such as 20G"),
    TEXT("work-file", 0, work_file, "FILE", SETTING, "the queue (worktodo.txt)"),
    TEXT("results-file", 0, results_file, "FILE", SETTING, "where results go (results.txt)"),
    TEXT("log-file", 0, log_file, "FILE", SETTING, "the log (cllucas.log for a queue, else none)"),
    TEXT("user", 0, user, "NAME", SETTING, "your GIMPS name, for results"),
    TEXT("computer", 0, computer, "NAME", SETTING, "this machine's name, for results"),
    TEXT("notify", 0, notify, "PROGRAM", SETTING, "run it on each result or failure"),
    TEXT("status-folder", 0, status_folder, "FOLDER", SETTING,
         "a daemon keeps status.html and cllucas.prom there"),
    NUMBER("status-seconds", 0, status_seconds, 1, YEAR_SECONDS, SETTING,
           "between those, and between the plots' points (60)"),
    SWITCH("autoprimenet", 0, autoprimenet, SETTING, "use the files of autoprimenet.py --prpll"),

    /* Other programs' names for ours. */
    SWITCH("ll", 0, ll, FLAG_ONLY, "a Lucas-Lehmer test, which is the default"),
    TEXT("device", 0, devices, "LIST", SETTING, "the same as --devices"),
    TEXT("fft", 0, fft_length, "WORDS", FLAG_ONLY, "the same as --fft-length"),
    NUMBER("iters", 0, iterations, 1, UINT32_MAX, FLAG_ONLY, "the same as --iterations"),
    NUMBER("proof", 0, proof_power, 0, MAX_PROOF_POWER, FLAG_ONLY, "the same as --proof-power"),
    TEXT("cpu", 0, computer, "NAME", FLAG_ONLY, "the same as --computer"),

    TEXT("as-worker", 0, as_worker, "NUMBER/COUNT:DEVICE", FLAG_ONLY, NULL),
    NUMBER("started", 0, started, 0, INT64_MAX, FLAG_ONLY, NULL),
    SWITCH("restarted", 0, restarted, FLAG_ONLY, NULL),
};

const size_t OPTION_COUNT = COUNT_OF(OPTIONS);

choices choices_default(void) {
    return (choices){.pminus1_first = true,
                     .shift = CHOOSE_FOR_ME,
                     .proof_power = CHOOSE_FOR_ME,
                     .checkpoint_seconds = 300,
                     .jacobi_seconds = 3600,
                     .status_seconds = 60,
                     .hang_seconds = DEFAULT_HANG_SECONDS};
}

static void *field_of(const option_spec *option, const choices *chosen) {
    return (char *)chosen + option->offset;
}

static void set_text(char **field, const char *value) {
    free(*field);
    *field = must_have(strdup(value));
}

bool option_set(const option_spec *option, const char *value, choices *chosen, failure *why) {
    void *field = field_of(option, chosen);
    uint64_t number = 0;
    switch (option->type) {
    case OPTION_COMMAND: set_text(field, value ? value : ""); break;
    case OPTION_SWITCH: *(bool *)field = value == NULL; break;
    case OPTION_NEGATION: *(bool *)field = false; break;
    case OPTION_TEXT:
        if (!*value && option->argument[0] != '[') return fail_input(why, "must not be empty");
        set_text(field, value);
        break;
    case OPTION_NUMBER:
        if (!parse_whole(value, &number) || number < (uint64_t)option->least ||
            number > (uint64_t)option->most) {
            return fail_input(why,
                              "must be a whole number from %" PRId64 " to %" PRId64 ", not '%.40s'",
                              option->least, option->most, value);
        }
        *(int64_t *)field = (int64_t)number;
        break;
    }
    return true;
}

bool option_duration(const char *name, const char *value, double *seconds, failure *why) {
    return !value || parse_duration(value, seconds) ||
           fail_input(why,
                      "%s needs a time with its unit, such as 90s, 30m, 2h or 1d, and of at most a "
                      "year; not '%.40s'",
                      name, value);
}

void choices_free(choices *chosen) {
    for (const option_spec *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        if (option->type != OPTION_COMMAND && option->type != OPTION_TEXT) continue;
        char **text = field_of(option, chosen);
        free(*text);
        *text = NULL;
    }
}

void choices_list_flags(const choices *chosen, listing *flags) {
    const choices usual = choices_default();
    for (const option_spec *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
        const void *field = field_of(option, chosen);
        const bool is_switch = option->type == OPTION_SWITCH || option->type == OPTION_NEGATION;
        if (is_switch
                ? *(const bool *)field == (option->type == OPTION_SWITCH)
                : option->type == OPTION_COMMAND && !option->argument && *(char *const *)field)
            listing_add(flags, path_of("--%s", option->name).text);
        if (option->type == OPTION_TEXT && *(char *const *)field)
            listing_add(flags, path_of("--%s=%s", option->name, *(char *const *)field).text);
        if (option->type == OPTION_NUMBER &&
            memcmp(field, field_of(option, &usual), sizeof(int64_t)) != 0)
            listing_add(flags,
                        path_of("--%s=%" PRId64, option->name, *(const int64_t *)field).text);
    }
}

bool choices_command(const choices *chosen, const option_spec **command, failure *why) {
    *command = NULL;
    for (const option_spec *option = OPTIONS; option->type == OPTION_COMMAND; option++) {
        if (!*(char **)field_of(option, chosen)) continue;
        if (*command)
            return fail_input(why, "--%s and --%s cannot go together; give one", (*command)->name,
                              option->name);
        *command = option;
    }
    return true;
}
