#include "work/queue/recent.h"

#include "base/log.h"

#include <string.h>

/* The list of recent jobs is rewritten after each job, so it must stay short. */
enum { MOST_JOBS = 1000 };

static path list_file(const char *file) {
    return path_of("%s/.%s.recent", path_folder(file).text, path_last_part(file));
}

bool recent_exist(const char *file) { return file_exists(list_file(file).text); }

bool recent_add(const char *file, const queue_text *added, failure *why) {
    json_auto_t *list = json_file_read(list_file(file).text);
    assignment job;
    for (queue_line line = {0};
         json_object_size(list) < MOST_JOBS && queue_next_job(added, NULL, &line, &job);) {
        auto_free char *text = must_have(strndup(line.text.data, line.text.size));
        replace_all(text, '\t', ' ');
        json_object_set_new(
            list, assignment_key(&job, true).text,
            json_pack("{so sf}", "line", json_printable(text), "time", file_time(file)));
    }
    return json_file_write(list_file(file).text, list, why);
}

bool recent_forget(const char *file, const assignment *job, failure *why) {
    json_auto_t *list = json_file_read(list_file(file).text);
    const bool had_first = json_object_del(list, assignment_key(job, true).text) == 0;
    const bool had_second = json_object_del(list, assignment_key(job, false).text) == 0;
    return (!had_first && !had_second) || json_file_write(list_file(file).text, list, why);
}

/* Writes the lines that are missing, and drops from the list what needs watching no longer. The
 * times are all those of the queue's own saves, and so of one clock. */
static size_t review(json_t *list, const char *file, const queue_text *queue,
                     text_builder *missing) {
    /* Some editors move the file away while they save, so its absence says nothing yet. */
    const bool is_doubtful = queue->version && !shared_file_is_our_own(queue->version);
    json_auto_t *present = is_doubtful ? queue_job_keys(queue) : NULL;
    json_t *entry = NULL;
    const double saved = file_time(file);
    const bool has_aged = shared_file_is_quiet(list_file(file).text, QUIET_SECONDS);
    const char *key = NULL;
    void *next = NULL;
    size_t count = 0;
    json_object_foreach_safe(list, next, key, entry) {
        const bool is_missing = present && !json_object_get(present, key);
        if (saved > json_number_in(entry, "time") + QUIET_SECONDS || (has_aged && !is_missing)) {
            json_object_del(list, key);
        } else if (is_missing) {
            text_add(missing, "%s\n", json_text_in(entry, "line"));
            json_put(entry, "time", json_real(saved));
            count++;
        }
    }
    return count;
}

shared_outcome recent_restore(const char *file, const queue_text *queue, failure *why) {
    if (!recent_exist(file)) return SHARED_DONE;
    json_auto_t *list = json_file_read(list_file(file).text);
    const size_t listed = json_object_size(list);
    text_builder missing = {0};
    const size_t count = review(list, file, queue, &missing);
    auto_free char *lines = text_end(&missing);
    const bool is_unchanged = listed > 0 && json_object_size(list) == listed && count == 0;
    const shared_outcome outcome =
        is_unchanged || json_file_write(list_file(file).text, list, why)
            ? queue_append(file, queue, (bytes_view){lines, missing.size}, why)
            : SHARED_FAILED;
    if (count > 0 && outcome == SHARED_DONE)
        log_note("a save of %s dropped %zu line%s that had only just been merged into it, and that "
                 "is undone; to remove such a line, wait %d s",
                 file, count, count == 1 ? "" : "s", QUIET_SECONDS);
    return count > 0 && outcome == SHARED_DONE ? SHARED_CHANGED : outcome;
}
