#include "base/shared_file.h"

#include "base/clock.h"
#include "base/held_files.h"
#include "base/json_file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { MOST_DISPLACED_BYTES = 128 << 20, MOST_SIGHTINGS = 4096 };

static uint64_t own_version; /* of the file that this process wrote last */

/* Old sightings may be forgotten, since that only makes their wait start again. */
static double seconds_since_first_seen(const char *sight) {
    static json_t *first_seen;
    if (!first_seen) first_seen = must_have(json_object());
    if (json_object_size(first_seen) > MOST_SIGHTINGS) json_object_clear(first_seen);
    if (!json_object_get(first_seen, sight))
        json_put(first_seen, sight, json_real(clock_seconds()));
    return clock_seconds() - json_number_in(first_seen, sight);
}

bool shared_file_is_quiet(const char *file, double seconds) {
    const uint64_t version = file_version(file);
    return !version || seconds_since_first_seen(label_of("%" PRIx64, version).text) >= seconds;
}

bool shared_file_has_writer(const char *file) {
    const writer_state state = disk_ask_for_writer(file);
    if (state != CANNOT_TELL) return state == WRITER;
    return file_version(file) != own_version && !shared_file_is_quiet(file, QUIET_SECONDS);
}

bool shared_file_is_our_own(uint64_t version) { return version == own_version; }

/* The two looks come in this order, so that a writer who ends between the two looks is seen by the
 * second. */
static bool is_untouched(const char *file, uint64_t version) {
    return !shared_file_has_writer(file) && file_version(file) == version;
}

static path old_file_start(const char *target) { return path_of(".%s.", path_last_part(target)); }

static path new_file_name(const char *target) {
    return path_of("%s/%snew", path_folder(target).text, old_file_start(target).text);
}

static path old_file_name(const char *target, uint64_t old, uint64_t new) {
    return path_of("%s/%s%016" PRIx64 ".%016" PRIx64 ".old", path_folder(target).text,
                   old_file_start(target).text, old, new);
}

path shared_file_displaced_copy(const char *file) {
    const path target = path_followed(file);
    return path_of("%s/%sdisplaced", path_folder(target.text).text,
                   old_file_start(target.text).text);
}

static bool copy_displaced(const char *old, const char *target) {
    failure ignored; /* the save then stays where it is, and is rescued */
    auto_bytes saved = {0};
    if (!file_read(old, MOST_DISPLACED_BYTES, &saved, &ignored)) return false;
    while (saved.size > 0 && saved.data[saved.size - 1] != '\n') saved.size--;
    return file_replace_unsynced(shared_file_displaced_copy(target).text,
                                 (bytes_view){saved.data, saved.size}, &ignored);
}

static bool is_as_we_left(const char *target, uint64_t version) {
    return disk_ask_for_writer(target) != WRITER && file_version(target) == version;
}

/* Exchanges the two files again if someone has written to the old one and nobody to the new. */
static bool undo_if_raced(const char *old, const char *target, uint64_t before, uint64_t after) {
    return (disk_ask_for_writer(old) == WRITER || file_version(old) != before) &&
           is_as_we_left(target, after) && copy_displaced(old, target) &&
           is_as_we_left(target, after) && disk_exchange(old, target);
}

static shared_outcome install(const char *draft, const char *target, uint64_t version, uint64_t new,
                              failure *why) {
    file_wait wait = {.name = target};
    do {
        if (!is_untouched(target, version)) return SHARED_CHANGED;
        if (version ? disk_exchange(draft, target) : disk_rename_to_new(draft, target))
            return version && undo_if_raced(draft, target, version, new) ? SHARED_CHANGED
                                                                         : SHARED_DONE;
        if (errno == EEXIST || errno == ENOENT) return SHARED_CHANGED;
        if (errno == EINVAL && disk_rename(draft, target)) return SHARED_DONE;
    } while (await_release(&wait));
    fail_errno(why, "cannot write %s", target);
    return SHARED_FAILED;
}

shared_outcome shared_file_replace(const char *file, uint64_t version, bytes_view contents,
                                   failure *why) {
    const path target = path_followed(file), folder = path_folder(target.text);
    const path unnamed = new_file_name(target.text);
    if (!is_untouched(target.text, version)) return SHARED_CHANGED;
    if (!file_write_like(unnamed.text, target.text, contents, why)) return SHARED_FAILED;

    const uint64_t new = file_version(unnamed.text);
    const path draft = old_file_name(target.text, version, new);
    if (!file_rename(unnamed.text, draft.text, why)) return SHARED_FAILED;
    const shared_outcome outcome = install(draft.text, target.text, version, new, why);
    if (outcome == SHARED_DONE) own_version = new;
    return outcome != SHARED_DONE || folder_sync(folder.text, why) ? outcome : SHARED_FAILED;
}

bool shared_file_retire(const char *file, const char *source, uint64_t version, failure *why) {
    const path old = old_file_name(path_followed(file).text, version, 0);
    if (rename_when_free(source, old.text)) return true;
    return errno == EXDEV ? file_remove(source, why) : fail_errno(why, "cannot remove %s", source);
}

static bool settle_one(const char *old, const char *versions, const char *target,
                       const char *rescued, double seconds, failure *why) {
    char *rest = NULL;
    const uint64_t before = strtoull(versions, &rest, 16);
    const uint64_t after = *rest == '.' ? strtoull(rest + 1, &rest, 16) : 0;
    if (strcmp(rest, ".old") != 0 || (!before && !after)) return true; /* not ours */

    if (after && file_version(old) != after) undo_if_raced(old, target, before, after);
    if (disk_ask_for_writer(old) == WRITER) return true;
    const uint64_t found = file_version(old);
    if (found == before || found == after)
        return seconds_since_first_seen(versions) < seconds || file_remove(old, why);
    return shared_file_has_writer(old) || file_exists(rescued) || file_move(old, rescued, why);
}

bool shared_file_settle(const char *file, const char *rescued, double seconds, bool *remains,
                        failure *why) {
    const path target = path_followed(file), folder = path_folder(target.text);
    const path start = old_file_start(target.text), abandoned = new_file_name(target.text);
    auto_listing olds = {0};
    bool settled = (!file_exists(abandoned.text) || file_remove(abandoned.text, why)) &&
                   folder_list(folder.text, start.text, ".old", &olds, why);
    *remains = false;
    for (size_t i = 0; settled && i < olds.count; i++) {
        const path old = path_of("%s/%s", folder.text, olds.names[i]);
        settled = settle_one(old.text, olds.names[i] + strlen(start.text), target.text, rescued,
                             seconds, why);
        *remains = *remains || file_exists(old.text);
    }
    return settled;
}
