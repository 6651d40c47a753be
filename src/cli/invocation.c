#include "cli/invocation.h"

#include "base/clock.h"
#include "base/deadline.h"
#include "base/log.h"
#include "base/process.h"
#include "base/stop.h"
#include "cli/display.h"
#include "cli/settings_file.h"
#include "daemon/served.h"
#include "engine/setup/setup.h"
#include "factoring/grid.h"
#include "mersenne/exponent.h"
#include "opencl/choice.h"
#include "opencl/sensors.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { DEFAULT_REPORT_ITERATIONS = 10000 };

path invocation_file(const invocation *run, const char *name) {
    const path as_typed = path_of("%s/%s", run->typed_in.text, name);
    const bool is_elsewhere =
        run->chosen.dir && !disk_is_absolute(name) && file_exists(as_typed.text);
    return is_elsewhere ? as_typed : path_of("%s", name);
}

path invocation_settings_file(const invocation *run) {
    return run->chosen.config ? invocation_file(run, run->chosen.config) : path_of("cllucas.cfg");
}

static bool takes_operands(const choices *chosen) {
    return chosen->exponent || chosen->add || chosen->pause || chosen->resume ||
           chosen->benchmark || chosen->tune || chosen->report || chosen->fft_test ||
           chosen->stress;
}

/* A file of that name is a queue, unless the name is all digits. */
static bool may_be_exponent(const char *word, const char *file) {
    if (parse_whole(word, &(uint64_t){0})) return true;
    const bool is_named = word[0] && strchr("MFW", toupper((unsigned char)word[0])) &&
                          isdigit((unsigned char)word[1]);
    return (is_named || !isalpha((unsigned char)word[0])) &&
           !strpbrk(word, "." FOLDER_SEPARATORS) && !file_exists(file);
}

/* As in clLucas, the last word may be an exponent or a queue. More exponents stay in `rest`. */
static bool take_operand(invocation *run, failure *why) {
    choices *chosen = &run->chosen;
    if (takes_operands(chosen) || run->rest.count == 0) return true;
    const char *word = run->rest.words[0];
    const path file = invocation_file(run, word);
    if (chosen->clean && may_be_exponent(word, file.text)) return true;
    const bool is_exponent = !run->command && may_be_exponent(word, file.text);
    const bool takes_queue = !run->command || chosen->daemon || chosen->status || chosen->clean;
    if (!takes_queue || (run->rest.count > 1 && !is_exponent))
        return fail_input(why, "'%.40s' is one argument too many; see cllucas --help",
                          run->rest.words[takes_queue]);

    char **field = is_exponent ? &chosen->exponent : &chosen->work_file;
    free(*field);
    *field = must_have(strdup(is_exponent ? word : file.text));
    run->rest = (operands){run->rest.words + 1, run->rest.count - 1};
    return choices_command(chosen, &run->command, why);
}

static bool check_name(const char *what, const char *name, failure *why) {
    json_auto_t *encoded = name ? json_string(name) : NULL;
    return !name || encoded ||
           fail_input(why, "the %s name is not UTF-8; check the setting's encoding", what);
}

static bool read_engine(const choices *chosen, engine_request *request, failure *why) {
    *request = (engine_request){
        .preferences = {.device = chosen->devices,
                        .plan = chosen->plan,
                        .max_threads = (uint32_t)chosen->threads,
                        .max_local_memory = (uint32_t)chosen->local_memory << 10,
                        .plain_opencl = chosen->plain_opencl,
                        .restraint = {chosen->aggressive ? 0 : (uint32_t)chosen->polite,
                                      chosen->duty < 100 ? (uint32_t)chosen->duty : 0,
                                      (uint32_t)chosen->max_temperature}}};
    if (chosen->fft_length && !parse_length(chosen->fft_length, &request->preferences.length))
        return fail_input(why, "-f needs a number of words such as 73728, 72K or 4.5M, not '%.40s'",
                          chosen->fft_length);
    return !chosen->engine || engine_kind_parse(chosen->engine, &request->preferences.kind, why);
}

static bool read_ll_check(const char *name, bool *is_twin, failure *why) {
    *is_twin = name && strcasecmp(name, "twin") == 0;
    return !name || *is_twin || strcasecmp(name, "jacobi") == 0 ||
           fail_input(why, "there is no LL check '%.40s'; use jacobi or twin", name);
}

static bool read_factoring(const choices *chosen, job_options *options, failure *why) {
    if (chosen->pminus1 && (!chosen->exponent || chosen->prp))
        return fail_input(why, "--pminus1 goes with -e, and not with --prp; in a queue, write "
                               "Pminus1=1,2,p,-1,B1,B2 or Pfactor=p");
    if (chosen->trial_factor &&
        (!chosen->exponent || chosen->prp || chosen->pminus1 || chosen->ecm || chosen->ll))
        return fail_input(why, "--trial-factor goes with -e, and with no other kind of job; in a "
                               "queue, write Factor=p,LO,HI");
    if (chosen->ecm && (!chosen->exponent || chosen->prp || chosen->pminus1))
        return fail_input(why,
                          "--ecm goes with -e, and with no other kind of job; in a queue, write "
                          "ECM2=1,2,p,-1,B1,B2,curves");
    if ((chosen->b1 || chosen->b2) && !chosen->pminus1 && !chosen->ecm)
        return fail_input(
            why, "--b1 and --b2 go with --pminus1 or --ecm; in a queue, the lines give the bounds");
    if ((chosen->curves || chosen->sigma) && !chosen->ecm)
        return fail_input(why,
                          "--curves and --sigma go with --ecm; in a queue, the lines give them");
    options->export_file = chosen->export_file;
    options->keeps_stage1 = chosen->keep_stage1;
    if (chosen->device_memory && (!parse_gibibytes(chosen->device_memory, &options->memory_limit) ||
                                  options->memory_limit == 0))
        return fail_input(why,
                          "--device-memory needs a number of GiB such as 8 or 1.5, not '%.40s'",
                          chosen->device_memory);
    stage2_method method = METHOD_CHEAPER;
    const bool is_read = !chosen->stage2 || method_parse(chosen->stage2, &method, why);
    options->stage2_method = method;
    return is_read;
}

static bool check_combination(const choices *chosen, failure *why) {
    if (chosen->prp && !chosen->exponent && !chosen->add && !chosen->benchmark)
        return fail_input(why, "--prp goes with -e or --benchmark; in a queue, write PRP=1,2,p,-1");
    if (chosen->ll &&
        (chosen->prp || chosen->pminus1 || chosen->ecm || (!chosen->exponent && !chosen->add)))
        return fail_input(why, "-ll goes with an exponent, and with no other kind of job");
    if (chosen->json && !chosen->status && !chosen->benchmark && !chosen->stress &&
        !chosen->self_test && !chosen->memtest && !chosen->report)
        return fail_input(why, "--json goes with --status, --benchmark, --stress, --self-test, "
                               "--memtest or --report");
    if (chosen->pause_for && !chosen->pause)
        return fail_input(why, "--for goes with --pause; to end a run in time, give --time-limit");
    if ((chosen->html || chosen->prometheus) &&
        (!chosen->status || chosen->html + chosen->prometheus + chosen->json > 1))
        return fail_input(
            why, "--html and --prometheus each go with --status, and with no other format");
    if (chosen->yes && !chosen->clean) return fail_input(why, "--yes goes with --clean");
    if (chosen->factors && !chosen->add && !chosen->exponent && !chosen->verify)
        return fail_input(why, FACTORS_USAGE);
    if (chosen->plus_one && !chosen->exponent && !chosen->add && !chosen->benchmark &&
        !chosen->self_test && !chosen->clean)
        return fail_input(why, "--plus-one goes with -e, --add, --benchmark, --self-test or "
                               "--clean; in a queue, write PRP=1,2,n,1");
    if (chosen->worker && !chosen->add)
        return fail_input(why,
                          "--worker goes with --add, where autoprimenet gives each worker a queue");
    return !chosen->autoprimenet || !(chosen->work_file || chosen->results_file) ||
           fail_input(
               why,
               "autoprimenet names the queue and the results file itself; drop the other names");
}

static bool settle(invocation *run, path folder, failure *why) {
    const choices *chosen = &run->chosen;
    if (!check_combination(chosen, why)) return false;
    uint64_t disk_limit = 0;
    if (chosen->proof_disk && (!parse_size(chosen->proof_disk, &disk_limit) || disk_limit == 0))
        return fail_input(why, "--proof-disk needs a size such as 500M or 20G, not '%.40s'",
                          chosen->proof_disk);

    const uint32_t every = (uint32_t)chosen->checkpoint_iterations;
    run->work =
        (work_settings){.run = {.open_engine = engine_open,
                                .shift = chosen->shift,
                                .stop_after = (uint32_t)chosen->iterations,
                                .report_every = every ? every : DEFAULT_REPORT_ITERATIONS,
                                .save_every = every,
                                .save_seconds = (double)chosen->checkpoint_seconds,
                                .host_check_seconds = (double)chosen->jacobi_seconds,
                                .archive = chosen->save_folder,
                                .proof_power = (int)chosen->proof_power,
                                .points = {.folder = chosen->proof_folder, .limit = disk_limit}},
                        .options.factors_first = chosen->pminus1_first,
                        .display = display_observer(&run->work.run),
                        .queue_file = chosen->work_file,
                        .results_file = chosen->results_file,
                        .user = chosen->user,
                        .computer = chosen->computer,
                        .notify = chosen->notify,
                        .autoprimenet = chosen->autoprimenet,
                        .status_folder = chosen->status_folder,
                        .status_seconds = (double)chosen->status_seconds,
                        .worker = (uint32_t)chosen->worker,
                        .is_daemon = chosen->daemon != NULL,
                        .started = chosen->started,
                        .folder = folder};
    deadline_set_limit((unsigned)chosen->hang_seconds);
    if (chosen->json) log_keep_output_clear();
    run->time_limit = INFINITY;
    return option_duration("--time-limit", chosen->time_limit, &run->time_limit, why) &&
           check_name("user", chosen->user, why) && check_name("computer", chosen->computer, why) &&
           check_name("queue's", chosen->work_file, why) &&
           check_name("results file's", chosen->results_file, why) &&
           read_ll_check(chosen->ll_check, &run->work.options.runs_twin, why) &&
           read_factoring(chosen, &run->work.options, why) &&
           read_engine(chosen, &run->work.run.engine, why);
}

static bool read_flags(invocation *run, failure *why) {
    int argc = 0;
    while (run->argv[argc]) argc++;
    return flags_read(argc, run->argv, &run->chosen, &run->rest, why);
}

/* A worker, or a process that has restarted itself, is in the folder already. */
static bool is_copy(const choices *chosen) { return chosen->as_worker || chosen->restarted; }

static bool enter_folder(invocation *run, path *folder, failure *why) {
    const choices *chosen = &run->chosen;
    if (!path_absolute(chosen->dir ? chosen->dir : ".", folder, why)) return false;
    if (!path_absolute(".", &run->typed_in, why)) run->typed_in = *folder; /* it has been removed */
    const bool creates_folder = !chosen->status && !chosen->clean && !chosen->pause &&
                                !chosen->resume && !chosen->finish && !chosen->reload;
    if (chosen->dir && !is_copy(chosen) &&
        !((!creates_folder || folder_create(chosen->dir, why)) && folder_enter(chosen->dir, why)))
        return fail_input(why, "%s; check --dir", why->text);
    return process_become_folder_owner(why);
}

/* Whether to leave the settings file unread. It may have changed since a daemon read it, and what
 * that daemon does is what counts. */
static bool follows_server(choices *chosen) {
    if (chosen->config || !(chosen->status || chosen->add || chosen->clean)) return false;
    json_auto_t *servers =
        served_find_servers(&(failure){0}); /* the command will say what is wrong */
    const json_t *first = json_array_get(servers, 0);
    if (!chosen->computer && *json_text_in(first, "computer"))
        chosen->computer = must_have(strdup(json_text_in(first, "computer")));
    return first != NULL;
}

static bool read_settings(invocation *run, path folder, failure *why) {
    choices *chosen = &run->chosen;
    const path file = invocation_settings_file(run);
    const bool needs_file = !is_copy(chosen) && !chosen->pause && !chosen->resume &&
                            !chosen->finish && !chosen->reload && !follows_server(chosen);
    if (needs_file && (chosen->config || file_exists(file.text)) &&
        !(settings_file_read(file.text, chosen, why) && read_flags(run, why)))
        return false;
    return take_operand(run, why) && settle(run, folder, why);
}

static bool read_command(invocation *run, char **argv, failure *why) {
    *run = (invocation){.argv = argv, .chosen = choices_default()};
    return read_flags(run, why) && choices_command(&run->chosen, &run->command, why);
}

bool invocation_read(invocation *run, char **argv, failure *why) {
    const choices *chosen = &run->chosen;
    path folder;
    if (!read_command(run, argv, why)) return false;
    if (chosen->help || chosen->version || chosen->as_helper) return true;
    if (!chosen->started) run->chosen.started = (int64_t)(clock_calendar_seconds() * 1e6);
    if (!enter_folder(run, &folder, why) || !read_settings(run, folder, why)) return false;
    invocation_mind_time_limit(run);
    return true;
}

/* Saving takes a second or two, but a slow disk gets what a daemon would allow its workers. */
static const double MOST_SAVING_SECONDS = 30, SAVING_SHARE = 0.2;

void invocation_mind_time_limit(const invocation *run) {
    if (run->chosen.as_worker) return; /* its parent stops it */
    stop_request_at((double)run->chosen.started / 1e6 + run->time_limit -
                    fmin(MOST_SAVING_SECONDS, SAVING_SHARE * run->time_limit));
}

bool invocation_read_again(const invocation *run, invocation *fresh, failure *why) {
    if (!read_command(fresh, run->argv, why)) return false;
    fresh->typed_in = run->typed_in;
    fresh->chosen.started = run->chosen.started;
    return read_settings(fresh, run->work.folder, why);
}

listing invocation_as_arguments(const invocation *run) {
    listing arguments = {0};
    listing_add(&arguments, run->argv[0]);
    choices_list_flags(&run->chosen, &arguments);
    listing_add(&arguments, path_of("--dir=%s", run->work.folder.text).text);
    return arguments;
}

number_form invocation_bare_form(const invocation *run) {
    return run->chosen.plus_one ? PLUS_ONE_FORM : BARE_EXPONENT;
}

bool invocation_exponents(const invocation *run, engine_request request, const uint32_t *usual,
                          exponent_list *list, failure *why) {
    list->form = invocation_bare_form(run);
    for (size_t i = 0; i < run->rest.count; i++) {
        if (!exponent_list_add(list, run->rest.words[i], why)) return false;
    }
    const size_t checked = LARGER(list->count, 1);
    for (; run->rest.count == 0 && *usual; usual++) exponent_list_append(list, *usual, why);
    for (size_t i = 0; i < checked; i++) {
        request.problem.modulus = exponent_list_number(list, i);
        if (!engine_request_check(&request, why)) return false;
    }
    return true;
}

static bool list_devices(const invocation *run, listing *devices, failure *why) {
    const char *names = run->chosen.devices  ? run->chosen.devices
                        : run->chosen.stress ? "all"
                                             : NULL;
    *devices = (listing){0};
    if (!names) {
        listing_add(devices, "");
        return true;
    }
    auto_device_list found = {0};
    if (!devices_find(&found, why)) return false;
    const bool needs_fp64 = engine_needs_fp64(&run->work.run.engine.preferences);
    device_info device;
    if (strcasecmp(names, "all") == 0) {
        for (size_t i = 0; i < found.count; i++) {
            if (device_is_among_all(&found, &found.devices[i], needs_fp64))
                listing_add(devices, device_stable_name(&found, &found.devices[i]).text);
        }
        return devices->count > 0 || device_choose(&found, NULL, needs_fp64, &device, why);
    }
    path list = path_of("%s", names);
    for (char *rest = list.text; rest;) {
        if (!device_choose(&found, trim(strsep(&rest, ",")), needs_fp64, &device, why))
            return false;
        listing_add(devices, device_stable_name(&found, &device).text);
    }
    return true;
}

static bool check_thermometers(const invocation *run, const listing *devices, failure *why) {
    const engine_preferences *preferences = &run->work.run.engine.preferences;
    if (!preferences->restraint.max_celsius || preferences->kind == ENGINE_GMP) return true;
    for (size_t i = 0; i < devices->count; i++) {
        const char *name = devices->names[i];
        device_info device;
        if (!device_find(*name ? name : NULL, engine_needs_fp64(preferences), &device, why))
            return false;
        if (isnan(sensors_read(device.pci_address.text).celsius))
            return fail_input(why,
                              "%s gives no temperature, so --max-temperature cannot work; "
                              "--duty keeps a card cooler too",
                              device.name.text);
    }
    return true;
}

bool invocation_devices(const invocation *run, listing *devices, failure *why) {
    return list_devices(run, devices, why) && check_thermometers(run, devices, why);
}

bool invocation_engine(const invocation *run, engine_request *request, failure *why) {
    static label first;
    auto_listing devices = {0};
    *request = run->work.run.engine;
    if (!invocation_devices(run, &devices, why)) return false;
    first = label_of("%s", devices.count ? devices.names[0] : "");
    request->preferences.device = first.text[0] ? first.text : NULL;
    return true;
}
