#include "work/queue_file.h"

#include "base/log.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Notepad adds the second ending unasked. */
static const char *const ADD_ENDINGS[] = {".add", ".add.txt"};

void queue_text_free(queue_text *queue) {
    free(queue->contents.data);
    *queue = (queue_text){0};
}

bool queue_next_line(const queue_text *queue, queue_line *line) {
    const uint8_t *data = queue->contents.data;
    const size_t size = queue->contents.size, start = line->number ? line->next : queue->start;
    if (start >= size) return false;
    size_t end = start;
    while (end < size && data[end] != '\n' && data[end] != '\r') end++;
    const size_t ending = data[end] == '\r' && data[end + 1] == '\n' ? 2 : 1;
    *line =
        (queue_line){{data + start, end - start}, line->number + 1, SMALLER(end + ending, size)};
    return true;
}

static size_t count_lines(const queue_text *queue) {
    queue_line line = {0};
    while (line.number <= MAX_QUEUE_LINES && queue_next_line(queue, &line)) continue;
    return line.number;
}

bool queue_text_read(const char *file, queue_text *queue, failure *why) {
    *queue = (queue_text){.version = file_version(file)};
    if (!queue->version) return true;
    if (!file_read_text(file, MAX_QUEUE_BYTES, &queue->contents, &queue->start, why)) return false;
    if (count_lines(queue) <= MAX_QUEUE_LINES) return true;
    queue_text_free(queue);
    return fail_input(why, "%s has more than the limit of %d lines; split it", file,
                      MAX_QUEUE_LINES);
}

static bool next_line_of_test(const queue_text *queue, const assignment *job, queue_line *line,
                              assignment *other) {
    failure ignored;
    while (queue_next_line(queue, line)) {
        if (line_may_name(line->text, job->exponent) &&
            assignment_parse(line->text, other, &ignored) == LINE_JOB &&
            assignment_same_test(job, other))
            return true;
    }
    return false;
}

static size_t count_copies(const queue_text *queue, const assignment *job, queue_line *first) {
    assignment other;
    size_t copies = 0;
    for (queue_line line = {0}; next_line_of_test(queue, job, &line, &other);) {
        if (strcmp(job->id, other.id) == 0 && copies++ == 0) *first = line;
    }
    return copies;
}

size_t queue_find(const queue_text *queue, assignment *job) {
    queue_line first;
    const size_t copies = count_copies(queue, job, &first);
    assignment other;
    for (queue_line next = {0}; copies == 0 && next_line_of_test(queue, job, &next, &other);) {
        if (job->id[0] && other.id[0]) continue; /* a different assignment */
        *job = other;
        return count_copies(queue, job, &first);
    }
    return copies;
}

path shared_lock_name(const char *file) { return path_of("%s.lck", file); }

static path add_file_name(const char *file, const char *ending) {
    const char *dot = strrchr(file, '.');
    const size_t stem = dot && strcasecmp(dot, ".txt") == 0 ? (size_t)(dot - file) : strlen(file);
    return path_of("%.*s%s", (int)stem, file, ending);
}

/* An .add file is first renamed to this, so that a merge that was cut off can be told from a new
 * one, and its lines are not added twice. */
static path merging_name(const char *file) { return path_of("%s.merging", file); }

uint64_t queue_file_version(const char *file) {
    uint64_t version = file_version(file) + file_version(merging_name(file).text);
    for (size_t i = 0; i < COUNT_OF(ADD_ENDINGS); i++)
        version += file_version(add_file_name(file, ADD_ENDINGS[i]).text);
    return version;
}

/* Each piece that has any text ends with a newline, since AutoPrimeNet appends without looking. */
static update_outcome rewrite(const char *file, const queue_text *old, bytes_view first,
                              bytes_view second, failure *why) {
    const bytes_view pieces[] = {first, second};
    text_builder joined;
    text_begin(&joined);
    if (old->start) fwrite(old->contents.data, 1, old->start, joined.stream);
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        if (pieces[i].size == 0) continue;
        const char last = ((const char *)pieces[i].data)[pieces[i].size - 1];
        fwrite(pieces[i].data, 1, pieces[i].size, joined.stream);
        if (last != '\n' && last != '\r') fputc('\n', joined.stream);
    }
    char *text = text_end(&joined);
    const update_outcome outcome =
        file_update(file, old->version, (bytes_view){text, joined.size}, why);
    free(text);
    return outcome;
}

static bytes_view span(const queue_text *queue, size_t from, size_t to) {
    return (bytes_view){queue->contents.data ? queue->contents.data + from : (const void *)"",
                        to - from};
}

static bytes_view all_lines(const queue_text *queue) {
    return span(queue, queue->start, queue->contents.size);
}

static bool append_lines(const char *file, bytes_view added, bool unless_present, failure *why) {
    update_outcome outcome = added.size ? FILE_CHANGED_MEANWHILE : FILE_UPDATED;
    while (outcome == FILE_CHANGED_MEANWHILE) {
        queue_text queue;
        if (!queue_text_read(file, &queue, why)) return false;
        const bytes_view lines = all_lines(&queue);
        const bool present =
            unless_present && memmem(lines.data, lines.size, added.data, added.size);
        outcome = present ? FILE_UPDATED : rewrite(file, &queue, lines, added, why);
        queue_text_free(&queue);
    }
    return outcome == FILE_UPDATED;
}

static bool finish_merge(const char *file, bool was_cut_off, failure *why) {
    queue_text added;
    const path merging = merging_name(file);
    const bool merged =
        queue_text_read(merging.text, &added, why) &&
        (!added.version || (append_lines(file, all_lines(&added), was_cut_off, why) &&
                            file_remove(merging.text, why)));
    queue_text_free(&added);
    return merged;
}

static bool fits_in_queue(const char *add_file, const char *file, failure *why) {
    queue_text added = {0}, queue = {0};
    const bool fits = queue_text_read(add_file, &added, why) &&
                      queue_text_read(file, &queue, why) &&
                      ((count_lines(&added) + count_lines(&queue) <= MAX_QUEUE_LINES &&
                        added.contents.size + queue.contents.size < MAX_QUEUE_BYTES - 1) ||
                       fail_input(why, "%s would make the queue too long; split it", add_file));
    queue_text_free(&added);
    queue_text_free(&queue);
    return fits;
}

/* An .add file that cannot be taken in stays where it is, and must not hold up the queue. */
static bool merge(const char *add_file, const char *file, failure *why) {
    static uint64_t refused_version;
    const uint64_t version = file_version(add_file);
    if (!version) return true;
    if (!fits_in_queue(add_file, file, why)) {
        if (version != refused_version) log_note("not merging %s: %s", add_file, why->text);
        refused_version = version;
        return true;
    }
    file_lock lock;
    if (!lock_wait(&lock, shared_lock_name(add_file).text, why)) return false;
    const bool taken = file_rename(add_file, merging_name(file).text, why);
    lock_release(&lock);
    return taken && finish_merge(file, false, why);
}

bool queue_file_load(const char *file, queue_text *queue, failure *why) {
    *queue = (queue_text){0};
    bool merged = finish_merge(file, true, why);
    for (size_t i = 0; merged && i < COUNT_OF(ADD_ENDINGS); i++)
        merged = merge(add_file_name(file, ADD_ENDINGS[i]).text, file, why);
    return merged && queue_text_read(file, queue, why);
}

bool queue_file_remove(const char *file, const assignment *job, size_t copies, failure *why) {
    file_lock lock;
    if (!lock_wait(&lock, shared_lock_name(file).text, why)) return false;
    update_outcome outcome =
        finish_merge(file, true, why) ? FILE_CHANGED_MEANWHILE : FILE_UPDATE_FAILED;
    while (outcome == FILE_CHANGED_MEANWHILE) {
        queue_text queue;
        queue_line line = {0};
        if (!queue_text_read(file, &queue, why)) {
            outcome = FILE_UPDATE_FAILED;
        } else if (count_copies(&queue, job, &line) < LARGER(copies, 1)) {
            outcome = FILE_UPDATED;
        } else {
            const size_t start = (size_t)((const uint8_t *)line.text.data - queue.contents.data);
            outcome = rewrite(file, &queue, span(&queue, queue.start, start),
                              span(&queue, line.next, queue.contents.size), why);
        }
        queue_text_free(&queue);
    }
    lock_release(&lock);
    return outcome == FILE_UPDATED;
}
