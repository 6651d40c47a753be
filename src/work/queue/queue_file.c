#include "work/queue/queue_file.h"

#include "base/clock.h"
#include "base/stop.h"
#include "work/queue/merge.h"
#include "work/queue/recent.h"

#include <string.h>

enum { MOST_ROUNDS = 50 };

/* How long another program may take from finding a file by its name to having it open. */
static const double OPENING_SECONDS = 0.25, OPENING_SECONDS_AT_EXIT = 0.02;
static const double QUIET_POLL_SECONDS = 0.1;

uint64_t queue_file_version(const char *file) { return file_version(file) + merge_version(file); }

static bool watch_displaced_lines(const char *file, failure *why) {
    const path copy = shared_file_displaced_copy(file);
    if (!file_exists(copy.text)) return true;
    auto_queue_text lines = {0};
    const bool is_watched = file_time(file) > file_time(copy.text) + QUIET_SECONDS ||
                            (queue_text_read(copy.text, &lines, why) ? recent_add(file, &lines, why)
                                                                     : is_refusal(why->blame));
    return is_watched && file_remove(copy.text, why);
}

bool queue_file_load(const char *file, queue_text *queue, bool *is_settled, failure *why) {
    *queue = (queue_text){0};
    bool has_old_copies = false;
    shared_outcome outcome = SHARED_CHANGED;
    for (int round = 0; outcome == SHARED_CHANGED; round++) {
        queue_text_free(queue);
        if (!shared_file_settle(file, merge_rescue_name(file).text, OPENING_SECONDS,
                                &has_old_copies, why) ||
            !watch_displaced_lines(file, why) || !queue_text_read(file, queue, why))
            return false;
        queue->is_being_written |= round == MOST_ROUNDS;
        if (queue->is_being_written) break;
        outcome = recent_restore(file, queue, why);
        if (outcome == SHARED_DONE) outcome = merge_step(file, queue, why);
    }
    if (is_settled)
        *is_settled = !queue->is_being_written && !has_old_copies && !recent_exist(file) &&
                      !merge_version(file);
    if (outcome == SHARED_FAILED) queue_text_free(queue);
    return outcome != SHARED_FAILED;
}

static shared_outcome append_to_queue(const char *file, bytes lines, failure *why) {
    auto_queue_text queue = {0};
    queue_text added = {.contents = lines};
    if (!queue_file_load(file, &queue, NULL, why)) return SHARED_FAILED;
    for (queue_line line = {0}; queue_next_line(&added, &line);) added.count++;
    shared_outcome outcome = SHARED_CHANGED;
    if (queue.count + added.count > MAX_QUEUE_LINES ||
        queue.contents.size + lines.size >= MAX_QUEUE_BYTES - 1) {
        fail_input(why, "that would make %s longer than the limit of %d lines; add fewer", file,
                   MAX_QUEUE_LINES);
        outcome = SHARED_FAILED;
    } else if (!queue.is_being_written) {
        outcome = queue_append(file, &queue, (bytes_view){lines.data, lines.size}, why);
    }
    /* The lines are in, whether or not they can be watched. */
    if (outcome == SHARED_DONE) recent_add(file, &added, why);
    return outcome;
}

static bool append_to_add_file(const char *file, bytes lines, failure *why) {
    const path add_file = merge_add_name(file);
    auto_lock lock = {0};
    auto_free char *text = must_have(strndup((const char *)lines.data, lines.size - 1));
    auto_queue_text waiting = {0};
    return shared_lock_wait(&lock, add_file.text, why) &&
           queue_text_read(add_file.text, &waiting, why) &&
           (!waiting.is_utf16 ||
            fail(why, "%s is being written, and %s is UTF-16; try again once the first is closed",
                 file, add_file.text)) &&
           file_append_line(add_file.text, text, why);
}

/* Where only time can tell that a file is complete, it gets that time. */
static void await_quiet(const char *file) {
    auto_queue_text text = {0};
    if (!queue_text_read(file, &text, &(failure){0})) return;
    const bool is_doubtful = text.is_being_written && disk_ask_for_writer(file) != WRITER;
    while (is_doubtful && file_version(file) == text.version &&
           !shared_file_is_quiet(file, QUIET_SECONDS) && stop_sleep(QUIET_POLL_SECONDS))
        continue;
}

bool queue_file_add(const char *file, bytes lines, path *taken_by, failure *why) {
    file_lock lock;
    await_quiet(file);
    if (!shared_lock_wait(&lock, file, why)) return false;
    const shared_outcome outcome = append_to_queue(file, lines, why);
    if (outcome == SHARED_DONE) queue_file_tidy(file, why);
    lock_release(&lock);
    *taken_by = outcome == SHARED_DONE ? path_of("%s", file) : merge_add_name(file);
    return outcome == SHARED_DONE ||
           (outcome == SHARED_CHANGED && append_to_add_file(file, lines, why));
}

shared_outcome queue_file_remove(const char *file, const assignment *job, size_t copies,
                                 failure *why) {
    auto_queue_text queue = {0};
    queue_line line = {0};
    if (!queue_file_load(file, &queue, NULL, why)) return SHARED_FAILED;
    if (queue.is_being_written) return SHARED_CHANGED;
    if (!recent_forget(file, job, why)) return SHARED_FAILED;
    if (queue_count_copies(&queue, job, copies, &line) != copies) return SHARED_DONE;
    return queue_rewrite(file, &queue, queue_span(&queue, queue.start, line.start),
                         queue_span(&queue, line.next, queue.contents.size), why);
}

static shared_outcome mark_prior_done(const char *file, const queue_text *queue,
                                      const assignment *job, failure *why) {
    text_builder edited = {0};
    size_t from = queue->start;
    assignment other;
    for (queue_line line = {0}; queue_next_job(queue, job, &line, &other);) {
        if (!other.prior.is_due || (job->id[0] && other.id[0] && strcmp(job->id, other.id) != 0))
            continue;
        const size_t field = line.start + other.prior.field_offset;
        text_add_bytes(&edited, queue->contents.data + from, field - from);
        text_add(&edited, "%s", other.prior.done_text);
        from = field + other.prior.field_size;
    }
    if (from == queue->start) return SHARED_DONE;
    text_add_bytes(&edited, queue->contents.data + from, queue->contents.size - from);
    auto_free char *text = text_end(&edited);
    return queue_rewrite(file, queue, (bytes_view){text, edited.size}, (bytes_view){"", 0}, why);
}

shared_outcome queue_file_mark_prior_done(const char *file, const assignment *job, failure *why) {
    auto_queue_text queue = {0};
    if (!queue_file_load(file, &queue, NULL, why)) return SHARED_FAILED;
    return queue.is_being_written ? SHARED_CHANGED : mark_prior_done(file, &queue, job, why);
}

shared_outcome queue_file_remove_all(const char *file, const queue_text *queue, job_filter *picks,
                                     void *context, failure *why) {
    text_builder kept = {0};
    size_t from = queue->start;
    assignment job;
    bool forgotten = true;
    for (queue_line line = {0}; forgotten && queue_next_job(queue, NULL, &line, &job);) {
        if (!picks(context, &job, line.number)) continue;
        forgotten = recent_forget(file, &job, why);
        text_add_bytes(&kept, queue->contents.data + from, line.start - from);
        from = line.next;
    }
    auto_free char *text = text_end(&kept);
    if (!forgotten) return SHARED_FAILED;
    if (from == queue->start) return SHARED_DONE;
    return queue_rewrite(file, queue, (bytes_view){text, kept.size},
                         queue_span(queue, from, queue->contents.size), why);
}

bool queue_file_tidy(const char *file, failure *why) {
    clock_sleep(OPENING_SECONDS_AT_EXIT);
    return shared_file_settle(file, merge_rescue_name(file).text, 0, &(bool){false}, why);
}
