#include "work/queue/merge.h"

#include "base/log.h"
#include "work/queue/recent.h"

#include <string.h>

/* Notepad adds .txt to a name unasked. */
enum { ADD_FILES = 2 };
static const char *const ADD_ENDINGS[ADD_FILES] = {".add", ".add.txt"};

static path add_file_name(const char *file, size_t which) {
    const char *dot = strrchr(file, '.');
    const size_t stem = dot && strcasecmp(dot, ".txt") == 0 ? (size_t)(dot - file) : strlen(file);
    return path_of("%.*s%s", (int)stem, file, ADD_ENDINGS[which]);
}

path merge_add_name(const char *file) { return add_file_name(file, 0); }

path merge_rescue_name(const char *file) { return path_of("%s.merging", file); }

/* The first file whose merge has begun. `name` is empty if there is none. */
static bool find_merging(const char *file, path *name, failure *why) {
    auto_listing found = {0};
    const path start = merge_rescue_name(path_last_part(file)), folder = path_folder(file);
    const bool listed = folder_list(folder.text, start.text, "", &found, why);
    *name = (path){""};
    for (size_t i = found.count; i-- > 0;) {
        const char *rest = found.names[i] + strlen(start.text);
        if (!*rest || (*rest == '-' && parse_whole(rest + 1, &(uint64_t){0})))
            *name = path_of("%s%s", merge_rescue_name(file).text, rest);
    }
    return listed;
}

bool merge_list_waiting(const char *file, listing *waiting, failure *why) {
    path merging;
    if (!find_merging(file, &merging, why)) return false;
    if (merging.text[0]) listing_add(waiting, merging.text);
    for (size_t i = 0; i < ADD_FILES; i++)
        listing_add_if_exists(waiting, add_file_name(file, i).text);
    return true;
}

uint64_t merge_version(const char *file) {
    failure ignored; /* said when the queue is loaded */
    path merging;
    uint64_t version = find_merging(file, &merging, &ignored) ? file_version(merging.text) : 0;
    for (size_t i = 0; i < ADD_FILES; i++) version += file_version(add_file_name(file, i).text);
    return version;
}

bool merge_is_coming(const char *file, double seconds) {
    for (size_t i = 0; i < ADD_FILES; i++) {
        if (!shared_file_is_quiet(add_file_name(file, i).text, seconds)) return true;
    }
    return false;
}

bool merge_has_writer(const char *file) {
    for (size_t i = 0; i < ADD_FILES; i++) {
        if (shared_file_has_writer(add_file_name(file, i).text)) return true;
    }
    return false;
}

static size_t count_first_line(const queue_text *added, const queue_text *queue) {
    queue_line first = {0};
    size_t count = 0;
    while (queue_next_line(added, &first) && first.text.size == 0) continue;
    for (queue_line line = {0}; first.text.size > 0 && queue_next_line(queue, &line);) {
        count += line.text.size == first.text.size &&
                 memcmp(line.text.data, first.text.data, first.text.size) == 0;
    }
    return count;
}

/* A job counts as present however its line is spelt. */
static char *lines_not_in(const queue_text *queue, const queue_text *added, size_t *size) {
    json_auto_t *jobs = queue_job_keys(queue), *texts = json_object();
    for (queue_line line = {0}; queue_next_line(queue, &line);)
        json_object_setn_new_nocheck(texts, line.text.data, line.text.size, json_true());
    text_builder missing = {0};
    for (queue_line line = {0}; queue_next_line(added, &line);) {
        assignment job;
        failure ignored;
        if (line.text.size == 0 || json_object_getn(texts, line.text.data, line.text.size) ||
            (assignment_parse(line.text, &job, &ignored) == LINE_JOB &&
             json_object_get(jobs, assignment_key(&job, true).text)))
            continue;
        text_add_bytes(&missing, line.text.data, line.next - line.start);
    }
    char *lines = text_end(&missing);
    *size = missing.size;
    return lines;
}

static shared_outcome finish_merge(const char *merging, const char *file, const queue_text *queue,
                                   failure *why) {
    auto_queue_text added = {0};
    if (!queue_text_read(merging, &added, why)) return SHARED_FAILED;
    /* Someone may have opened it just before it was renamed. */
    if (added.is_being_written) return SHARED_DONE;
    const char *count = merging + strlen(merge_rescue_name(file).text);
    bytes_view lines = queue_span(&added, added.start, added.contents.size);
    const bool is_partly_in =
        !*count || count_first_line(&added, queue) > strtoull(count + 1, NULL, 10);
    auto_free char *missing = is_partly_in ? lines_not_in(queue, &added, &lines.size) : NULL;
    if (missing) lines.data = missing;

    const shared_outcome outcome = queue_append(file, queue, lines, why);
    if (outcome != SHARED_DONE) return outcome;
    return recent_add(file, &added, why) && shared_file_retire(file, merging, added.version, why)
               ? SHARED_CHANGED
               : SHARED_FAILED;
}

static bool fits_in_queue(const char *add_file, queue_text *added, const queue_text *queue,
                          failure *why) {
    return queue_text_read(add_file, added, why) &&
           ((added->count + queue->count <= MAX_QUEUE_LINES &&
             added->contents.size + queue->contents.size < MAX_QUEUE_BYTES - 1) ||
            fail_input(why, "%s would make the queue too long; split it", add_file));
}

/* An .add file that cannot be taken in stays where it is, and must not hold up the queue. */
static shared_outcome begin_merge(const char *add_file, const char *file, const queue_text *queue,
                                  failure *why) {
    static uint64_t refused_version;
    const uint64_t version = file_version(add_file);
    if (!version || shared_file_has_writer(add_file)) return SHARED_DONE;
    auto_lock lock = {0};
    auto_queue_text added = {0};
    if (!shared_lock_wait(&lock, add_file, why)) return SHARED_FAILED;
    if (!fits_in_queue(add_file, &added, queue, why)) {
        if (version != refused_version) log_note("not merging %s: %s", add_file, why->text);
        refused_version = version;
        return SHARED_DONE;
    }
    if (!added.version || added.is_being_written) return SHARED_DONE;
    const path merging =
        path_of("%s-%zu", merge_rescue_name(file).text, count_first_line(&added, queue));
    return file_rename(add_file, merging.text, why) || file_is_missing(add_file) ? SHARED_CHANGED
                                                                                 : SHARED_FAILED;
}

shared_outcome merge_step(const char *file, const queue_text *queue, failure *why) {
    path merging;
    for (size_t i = 0; i < ADD_FILES; i++) shared_lock_recover(add_file_name(file, i).text);
    if (!find_merging(file, &merging, why)) return SHARED_FAILED;
    if (merging.text[0]) return finish_merge(merging.text, file, queue, why);
    shared_outcome outcome = SHARED_DONE;
    for (size_t i = 0; outcome == SHARED_DONE && i < ADD_FILES; i++)
        outcome = begin_merge(add_file_name(file, i).text, file, queue, why);
    return outcome;
}
