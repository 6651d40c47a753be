#include "work/pause.h"

#include "base/host.h"
#include "base/json_file.h"
#include "base/lock.h"
#include "work/queue/failed_jobs.h"

#include <inttypes.h>
#include <string.h>

static const char PAUSE_FILE[] = STATUS_FOLDER "/paused";

static label key_of(int worker) {
    return worker == ALL_WORKERS ? label_of("all") : label_of("%d", worker);
}

static bool holds(const json_t *rules, int worker) {
    const json_t *own = json_object_get(rules, key_of(worker).text);
    return json_is_true(own ? own : json_object_get(rules, key_of(ALL_WORKERS).text));
}

bool pause_set(int worker, bool is_paused, failure *why) {
    auto_lock lock = {0};
    if (!folder_create(STATUS_FOLDER, why) || !lock_wait(&lock, STATUS_FOLDER "/paused.lock", why))
        return false;
    json_auto_t *rules = worker == ALL_WORKERS ? json_object() : json_file_read(PAUSE_FILE);
    json_object_del(rules, key_of(worker).text);
    if (is_paused != json_is_true(json_object_get(rules, key_of(ALL_WORKERS).text)))
        json_put(rules, key_of(worker).text, json_boolean(is_paused));
    if (is_paused && worker <= 0)
        json_put_text(rules, "token", label_of("%016" PRIx64, host_random()).text);
    if (!holds(rules, 0)) json_object_del(rules, "token");
    return json_file_replace(PAUSE_FILE, NULL, rules, why) && folder_sync(STATUS_FOLDER, why);
}

/* The rules in the pause file, read again only if it has changed; NULL if there are none. */
static const json_t *current_rules(void) {
    static json_t *rules;
    static uint64_t version_read;
    const uint64_t version = file_version(PAUSE_FILE);
    if (version != version_read) {
        json_decref(rules);
        rules = version ? json_file_read(PAUSE_FILE) : NULL;
        version_read = version;
    }
    return rules;
}

static bool ignores_one;
static label ignored_token;

label pause_token(void) { return label_of("%s", json_text_in(current_rules(), "token")); }

label pause_ignore_present(void) {
    ignores_one = true;
    ignored_token = pause_token();
    return ignored_token;
}

bool worker_is_paused(int worker) {
    const json_t *rules = current_rules();
    return holds(rules, worker) &&
           !(ignores_one && strcmp(json_text_in(rules, "token"), ignored_token.text) == 0);
}
