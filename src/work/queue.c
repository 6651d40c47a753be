#include "work/queue.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* A Cert job can become ready with no change to the queue: its start file arrives. */
static const double URGENT_LOOK_SECONDS = 10;

static int compare_lines(const void *a, const void *b) { return strcmp(a, b); }

static char *copy_line(bytes_view line) {
    return must_have(strndup(line.data, SMALLER(line.size, MAX_LINE_BYTES)));
}

static bool set_has(void *const *set, bytes_view line) {
    if (!*set) return false;
    char *key = copy_line(line);
    const bool found = tfind(key, set, compare_lines) != NULL;
    free(key);
    return found;
}

static bool set_add(void **set, bytes_view line) {
    if (set_has(set, line)) return false;
    must_have(tsearch(copy_line(line), set, compare_lines));
    return true;
}

void queue_close(queue *q) {
    tdestroy(q->named, free);
    tdestroy(q->refused, free);
    free(q->taken_line);
}

static void name_line(const queue *q, size_t number, const failure *why) {
    log_note("%s:%zu: %s; line skipped and kept", q->file.text, number, why->text);
}

/* `waits` is set for a job that lacks only its start file. */
static bool can_start(queue *q, queue_line line, assignment *job, bool *waits) {
    failure why;
    line_meaning meaning = assignment_parse(line.text, job, &why);
    if (meaning == LINE_JOB && job->kind == TEST_CERT) {
        const path start = assignment_cert_file(job->exponent);
        if (!file_exists(start.text)) {
            fail(&why, "its start file %s is missing", start.text);
            meaning = LINE_UNUSABLE;
            *waits = true;
        }
    }
    if (meaning == LINE_UNUSABLE && q->names_bad_lines && set_add(&q->named, line.text))
        name_line(q, line.number, &why);
    return meaning == LINE_JOB && !set_has(&q->refused, line.text);
}

/* A mistake far down the queue should be heard of now, not when its turn comes. */
static void survey(queue *q, const queue_text *text) {
    assignment job;
    for (queue_line line = {0}; q->names_bad_lines && queue_next_line(text, &line);)
        can_start(q, line, &job, &(bool){false});
    q->surveyed_version = text->version;
}

static bool load(queue *q, queue_text *text, failure *why) {
    if (!queue_file_load(q->file.text, text, why)) return false;
    if (text->version != q->surveyed_version) survey(q, text);
    q->last_look = clock_seconds();
    return true;
}

static queue_outcome claim_first(queue *q, const queue_text *text, assignment *job, claim *c,
                                 failure *why) {
    bool blocked = false;
    for (int certs = 1; certs >= 0; certs--) {
        for (queue_line line = {0}; queue_next_line(text, &line);) {
            if (line_may_be_cert(line.text) != certs || !can_start(q, line, job, &blocked))
                continue;
            const lock_outcome outcome = claim_is_taken(job->kind, job->exponent)
                                             ? LOCK_BUSY
                                             : claim_try(c, job->kind, job->exponent, why);
            if (outcome == LOCK_FAILED) return QUEUE_FAILED;
            blocked = true;
            if (outcome == LOCK_BUSY) continue;
            free(q->taken_line);
            q->taken_line = copy_line(line.text);
            q->taken_number = line.number;
            return QUEUE_JOB;
        }
    }
    return blocked ? QUEUE_BLOCKED : QUEUE_EMPTY;
}

/* Looking without the lock spares an idle worker from writing to the disk. */
static bool seems_blocked(queue *q) {
    queue_text text;
    failure ignored;
    if (queue_file_version(q->file.text) != q->surveyed_version || !q->surveyed_version ||
        !queue_text_read(q->file.text, &text, &ignored))
        return false;
    assignment job;
    bool blocked = false, free_job = false;
    for (queue_line line = {0}; !free_job && queue_next_line(&text, &line);) {
        if (!can_start(q, line, &job, &blocked)) continue;
        blocked = true;
        free_job = !claim_is_taken(job.kind, job.exponent);
    }
    queue_text_free(&text);
    return blocked && !free_job;
}

queue_outcome queue_take(queue *q, assignment *job, claim *c, failure *why) {
    if (seems_blocked(q)) return QUEUE_BLOCKED;
    file_lock lock;
    if (!lock_wait(&lock, shared_lock_name(q->file.text).text, why)) return QUEUE_FAILED;
    queue_text text;
    const queue_outcome outcome =
        load(q, &text, why) ? claim_first(q, &text, job, c, why) : QUEUE_FAILED;
    lock_release(&lock);
    queue_text_free(&text);
    return outcome;
}

void queue_refuse_taken(queue *q, const failure *why) {
    set_add(&q->refused, (bytes_view){q->taken_line, strlen(q->taken_line)});
    name_line(q, q->taken_number, why);
}

bool queue_has_urgent_job(queue *q) {
    if (queue_file_version(q->file.text) == q->surveyed_version &&
        clock_seconds() - q->last_look < URGENT_LOOK_SECONDS)
        return false;
    file_lock lock;
    failure ignored; /* whatever is wrong will be said when the job ends */
    if (lock_try(&lock, shared_lock_name(q->file.text).text, &ignored) != LOCK_TAKEN) return false;
    queue_text text;
    load(q, &text, &ignored);
    lock_release(&lock);

    assignment job;
    bool urgent = false;
    for (queue_line line = {0}; !urgent && queue_next_line(&text, &line);) {
        urgent = line_may_be_cert(line.text) && can_start(q, line, &job, &(bool){false}) &&
                 !claim_is_taken(job.kind, job.exponent);
    }
    queue_text_free(&text);
    return urgent;
}
