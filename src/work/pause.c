#include "work/pause.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/json_file.h"
#include "base/lock.h"
#include "base/log.h"
#include "work/queue/failed_jobs.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char PAUSE_FILE[] = STATUS_FOLDER "/paused";

static label key_of(int worker) {
    return worker == ALL_WORKERS ? label_of("all") : label_of("%d", worker);
}

static double end_of(const json_t *rules, int worker) {
    const json_t *own = json_object_get(rules, key_of(worker).text);
    const json_t *rule = own ? own : json_object_get(rules, key_of(ALL_WORKERS).text);
    const double end = json_is_true(rule) ? INFINITY : json_number_value(rule);
    return end > clock_calendar_seconds() ? end : 0;
}

bool pause_set(int worker, double until, failure *why) {
    auto_lock lock = {0};
    if (!folder_create(STATUS_FOLDER, why) || !lock_wait(&lock, STATUS_FOLDER "/paused.lock", why))
        return false;
    json_auto_t *rules = worker == ALL_WORKERS ? json_object() : json_file_read(PAUSE_FILE);
    json_object_del(rules, key_of(worker).text);
    if (until != end_of(rules, ALL_WORKERS))
        json_put(rules, key_of(worker).text,
                 until > 0 && isfinite(until) ? json_real(until) : json_boolean(until > 0));
    if (until > 0 && worker <= 0)
        json_put_text(rules, "token", label_of("%016" PRIx64, host_random()).text);
    if (end_of(rules, 0) == 0) json_object_del(rules, "token");
    return json_file_replace(PAUSE_FILE, NULL, rules, why) && folder_sync(STATUS_FOLDER, why);
}

static const json_t *current_rules(void) {
    static json_watch rules;
    return json_file_watch(&rules, PAUSE_FILE);
}

static bool ignores_one;
static label ignored_token;

label pause_token(void) { return label_of("%s", json_text_in(current_rules(), "token")); }

label pause_ignore_present(void) {
    ignores_one = true;
    ignored_token = pause_token();
    return ignored_token;
}

double pause_end(int worker) {
    const json_t *rules = current_rules();
    const bool is_ignored =
        ignores_one && strcmp(json_text_in(rules, "token"), ignored_token.text) == 0;
    return is_ignored ? 0 : end_of(rules, worker);
}

static const double PROGRAM_LOOK_SECONDS = 2;

static struct {
    path names;
    label running;
    double next_look;
} programs;

/* People write a name with or without its folder and its .exe, and in any case. */
static label plain_name(const char *name) {
    path whole = path_of("%s", name);
    replace_all(whole.text, '\\', '/');
    const char *last = path_last_part(trim(whole.text));
    size_t size = strlen(last);
    if (size > strlen(".exe") && strcasecmp(last + size - strlen(".exe"), ".exe") == 0)
        size -= strlen(".exe");
    return label_of("%.*s", (int)size, last);
}

/* The first of the names that is in the list, or "". */
static label first_listed(path names, const listing *list) {
    for (char *rest = names.text, *name; (name = strsep(&rest, ","));) {
        const label sought = plain_name(name);
        for (size_t i = 0; sought.text[0] && i < list->count; i++) {
            if (strcasecmp(sought.text, plain_name(list->names[i]).text) == 0) return sought;
        }
    }
    return (label){""};
}

bool pause_check_programs(const char *names, failure *why) {
    auto_listing running = {0};
    if (!names) return true;
    if (strlen(names) >= sizeof programs.names.text)
        return fail_input(why, "--pause-while has more than %zu bytes of names",
                          sizeof programs.names.text - 1);
    if (first_listed(path_of("%s", names), &(listing){(char *[]){"cllucas"}, 1}).text[0])
        return fail_input(why, "--pause-while names cllucas itself, which would never go on");
    return host_list_programs(&running, why) ||
           fail_input(why, "--pause-while cannot work: %s", why->text);
}

void pause_while_programs_run(const char *names) {
    programs = (__typeof__(programs)){.names = path_of("%s", names ? names : "")};
}

/* If the list cannot be had just now, the last answer stands. */
label pause_program(void) {
    if (!programs.names.text[0] || clock_seconds() < programs.next_look) return programs.running;
    auto_listing running = {0};
    failure why;
    if (host_list_programs(&running, &why)) {
        programs.running = first_listed(programs.names, &running);
    } else {
        log_detail("%s", why.text);
    }
    programs.next_look = clock_seconds() + PROGRAM_LOOK_SECONDS;
    return programs.running;
}

bool worker_is_paused(int worker) { return pause_end(worker) > 0 || pause_program().text[0]; }

label pause_text(int worker) {
    const double end = pause_end(worker);
    if (end == 0) return label_of("paused while %s runs", pause_program().text);
    return label_of("paused until %s",
                    isinf(end) ? "cllucas --resume" : clock_local_text(end).text);
}
