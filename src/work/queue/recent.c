#include "work/queue/recent.h"

#include "base/json_file.h"
#include "base/log.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* The list is rewritten after each job, so it must stay short. */
enum { MOST_JOBS = 1000 };

static path list_file(const char *file) {
    return path_of("%s/.%s.recent", path_folder(file).text, path_last_part(file));
}

bool recent_exist(const char *file) { return file_exists(list_file(file).text); }

bool recent_add(const char *file, const queue_text *added, failure *why) {
    json_t *list = json_file_read(list_file(file).text);
    assignment job;
    for (queue_line line = {0};
         json_object_size(list) < MOST_JOBS && queue_next_job(added, NULL, &line, &job);) {
        char *text = must_have(strndup(line.text.data, line.text.size));
        for (char *tab = text; (tab = strchr(tab, '\t'));) *tab = ' ';
        json_object_set_new(
            list, assignment_key(&job, true).text,
            json_pack("{so sf}", "line", json_printable(text), "time", file_time(file)));
        free(text);
    }
    const bool written = json_file_write(list_file(file).text, list, why);
    json_decref(list);
    return written;
}

bool recent_forget(const char *file, const assignment *job, failure *why) {
    json_t *list = json_file_read(list_file(file).text);
    const bool had_first = json_object_del(list, assignment_key(job, true).text) == 0;
    const bool had_second = json_object_del(list, assignment_key(job, false).text) == 0;
    const bool was_listed = had_first || had_second;
    const bool written = !was_listed || json_file_write(list_file(file).text, list, why);
    json_decref(list);
    return written;
}

/* Writes the lines that are missing, and drops from the list what needs watching no longer. The
 * times are all those of the queue's own saves, and so of one clock. */
static size_t review(json_t *list, const char *file, const queue_text *queue,
                     text_builder *missing) {
    /* Some editors move the file away while they save, so its absence says nothing yet. */
    const bool is_doubtful = queue->version && !shared_file_is_our_own(queue->version);
    json_t *present = is_doubtful ? queue_job_keys(queue) : NULL, *entry = NULL;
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
            json_object_set_new(entry, "time", json_real(saved));
            count++;
        }
    }
    json_decref(present);
    return count;
}

shared_outcome recent_restore(const char *file, const queue_text *queue, failure *why) {
    if (!recent_exist(file)) return SHARED_DONE;
    json_t *list = json_file_read(list_file(file).text);
    const size_t listed = json_object_size(list);
    text_builder missing = {0};
    const size_t count = review(list, file, queue, &missing);
    char *lines = text_end(&missing);
    const bool is_unchanged = listed > 0 && json_object_size(list) == listed && count == 0;
    const shared_outcome outcome =
        is_unchanged || json_file_write(list_file(file).text, list, why)
            ? queue_append(file, queue, (bytes_view){lines, missing.size}, why)
            : SHARED_FAILED;
    if (count > 0 && outcome == SHARED_DONE)
        log_note("a save of %s dropped %zu line%s that had only just been merged into it, and that "
                 "is undone; to remove such a line, wait %d s",
                 file, count, count == 1 ? "" : "s", QUIET_SECONDS);
    free(lines);
    json_decref(list);
    return count > 0 && outcome == SHARED_DONE ? SHARED_CHANGED : outcome;
}
