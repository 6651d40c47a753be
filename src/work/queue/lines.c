#include "work/queue/lines.h"

#include <string.h>

enum { READ_TRIES = 3 };

void queue_text_free(queue_text *queue) {
    free(queue->contents.data);
    *queue = (queue_text){0};
}

static bool is_ending(uint8_t byte) { return byte == '\n' || byte == '\r'; }

bool queue_next_line(const queue_text *queue, queue_line *line) {
    const uint8_t *data = queue->contents.data;
    const size_t size = queue->contents.size, start = line->number ? line->next : queue->start;
    if (start >= size) return false;
    size_t end = start;
    while (end < size && !is_ending(data[end])) end++;
    const size_t ending = data[end] == '\r' && data[end + 1] == '\n' ? 2 : 1;
    *line = (queue_line){
        {data + start, end - start}, line->number + 1, start, SMALLER(end + ending, size)};
    return true;
}

static bool read_once(const char *file, queue_text *queue, failure *why) {
    *queue = (queue_text){.version = file_version(file)};
    if (!queue->version && (file_is_missing(file) || file_exists(file))) return true;
    if (!file_read_text(file, MAX_QUEUE_BYTES, &queue->contents, &queue->is_utf16, why))
        return file_version(file) != queue->version;
    queue->start = byte_order_marks((const char *)queue->contents.data);
    uint8_t *data = queue->contents.data;
    size_t *size = &queue->contents.size;
    const bool is_open_ended = *size > queue->start && !is_ending(data[*size - 1]);
    queue->is_being_written = shared_file_has_writer(file) ||
                              (is_open_ended && !shared_file_is_quiet(file, QUIET_SECONDS));
    for (; queue->is_being_written && *size > queue->start && !is_ending(data[*size - 1]); --*size)
        queue->unfinished_size++;
    return true;
}

void queue_text_keep_last_line(queue_text *queue) {
    queue->contents.size += queue->unfinished_size;
    queue->unfinished_size = 0;
}

bool queue_text_read(const char *file, queue_text *queue, failure *why) {
    for (int tries = 1;; tries++) {
        if (!read_once(file, queue, why)) return false;
        if (file_version(file) == queue->version) break;
        queue_text_free(queue); /* it may be a mixture of two saves */
        queue->is_being_written = true;
        if (tries == READ_TRIES) return true;
    }
    queue_line line = {0};
    while (line.number <= MAX_QUEUE_LINES && queue_next_line(queue, &line)) continue;
    queue->count = line.number;
    if (queue->count <= MAX_QUEUE_LINES) return true;
    queue_text_free(queue);
    return fail_input(why, "%s has more than the limit of %d lines; split it", file,
                      MAX_QUEUE_LINES);
}

bool queue_next_job(const queue_text *queue, const assignment *like, queue_line *line,
                    assignment *job) {
    /* A Fermat number may go by its index. */
    const label digits =
        like && !is_fermat(like->modulus) ? label_of("%u", like->modulus.exponent) : (label){""};
    const uint8_t *data = queue->contents.data, *mention = NULL;
    failure ignored;
    while (queue_next_line(queue, line)) {
        /* One search finds the next line that is worth parsing. */
        const uint8_t *start = line->text.data;
        if (!mention || mention < start)
            mention = memmem(start, queue->contents.size - (size_t)(start - data), digits.text,
                             strlen(digits.text));
        if (!mention) break;
        if (mention < data + line->next &&
            assignment_parse(line->text, job, &ignored) == LINE_JOB &&
            (!like || assignment_same_job(like, job)))
            return true;
    }
    return false;
}

json_t *queue_job_keys(const queue_text *queue) {
    json_t *keys = json_object();
    assignment job;
    for (queue_line line = {0}; queue_next_job(queue, NULL, &line, &job);) {
        json_put(keys, assignment_key(&job, false).text, json_true());
        if (job.id[0]) json_put(keys, assignment_key(&job, true).text, json_true());
    }
    return keys;
}

size_t queue_count_copies(const queue_text *queue, const assignment *job, size_t enough,
                          queue_line *first) {
    const char *id = job->id;
    assignment other;
    size_t copies = 0;
    for (queue_line line = {0}; copies < enough && queue_next_job(queue, job, &line, &other);) {
        if (strcmp(id, other.id) == 0 && copies++ == 0) *first = line;
    }
    return copies;
}

size_t queue_find(const queue_text *queue, assignment *job) {
    queue_line first;
    const size_t copies = queue_count_copies(queue, job, SIZE_MAX, &first);
    assignment other;
    for (queue_line next = {0}; copies == 0 && queue_next_job(queue, job, &next, &other);) {
        if (job->id[0] && other.id[0]) continue; /* a different assignment */
        *job = other;
        return queue_count_copies(queue, job, SIZE_MAX, &first);
    }
    return copies;
}

/* PowerShell's >> goes on in UTF-16, whatever the file has, so such a file stays so. */
static shared_outcome replace_in_its_code(const char *file, const queue_text *old, bytes_view text,
                                          failure *why) {
    auto_bytes wide = {old->is_utf16 ? allocate(text.size, 2) : NULL, 0};
    if (wide.data && utf16_encode(text.data, text.size, wide.data, &wide.size))
        text = (bytes_view){wide.data, wide.size};
    return shared_file_replace(file, old->version, text, why);
}

/* Each piece that has any text ends with a newline, since AutoPrimeNet appends without looking. */
shared_outcome queue_rewrite(const char *file, const queue_text *old, bytes_view first,
                             bytes_view second, failure *why) {
    const bytes_view pieces[] = {queue_span(old, 0, old->start), first, second};
    auto_free uint8_t *joined = must_have(malloc(old->start + first.size + second.size + 2));
    size_t size = 0;
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        if (pieces[i].size == 0) continue;
        memcpy(joined + size, pieces[i].data, pieces[i].size);
        size += pieces[i].size;
        if (i > 0 && !is_ending(joined[size - 1])) joined[size++] = '\n';
    }
    return replace_in_its_code(file, old, (bytes_view){joined, size}, why);
}

shared_outcome queue_append(const char *file, const queue_text *old, bytes_view lines,
                            failure *why) {
    if (lines.size == 0) return SHARED_DONE;
    return queue_rewrite(file, old, queue_span(old, old->start, old->contents.size), lines, why);
}

bytes_view queue_span(const queue_text *queue, size_t from, size_t to) {
    return (bytes_view){queue->contents.data ? queue->contents.data + from : (const void *)"",
                        to - from};
}
