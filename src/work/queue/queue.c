#include "work/queue/queue.h"

#include "base/clock.h"
#include "base/log.h"
#include "work/queue/merge.h"

/* An urgent job can become ready with no change to the queue: its start file arrives. */
static const double URGENT_LOOK_SECONDS = 10;

/* A file that is being overwritten may hold a mixture of old and new for so long. */
static const double OVERWRITING_SECONDS = 0.25;

void queue_open(queue *q) { q->named = json_object(); }

void queue_close(queue *q) {
    auto_lock lock = {0};
    failure ignored; /* the next start does the same */
    if (!q->is_settled && shared_lock_try(&lock, q->file.text, &ignored) == LOCK_TAKEN)
        queue_file_tidy(q->file.text, &ignored);
    failed_jobs_close(&q->failed);
    reported_free(&q->reported);
    factored_free(&q->factored);
    json_decref(q->named);
}

/* Returns whether the line is new to the set. */
static bool set_add(json_t *set, bytes_view line) {
    const size_t size = SMALLER(line.size, MAX_LINE_BYTES);
    return !json_object_getn(set, line.data, size) &&
           json_object_setn_new_nocheck(set, line.data, size, json_true()) == 0;
}

static failure about_line(const queue *q, queue_line line, const char *cause) {
    failure said;
    fail_job(&said, "%s:%zu: %s", q->file.text, line.number, cause);
    return said;
}

static bool has_start_file(queue *q, const assignment *job, failure *why) {
    const path start = job->kind->input_file(job->modulus);
    if (!file_exists(start.text)) return fail_job(why, "its start file %s is missing", start.text);
    if (!shared_file_has_writer(start.text)) return true;
    q->growing_file = start;
    return fail_job(why, "its start file %s may still be being written", start.text);
}

typedef enum { NOT_A_JOB, NEVER_READY, NOT_YET_READY, READY } readiness;

/* Says what is wrong with a line, once. */
static readiness examine(queue *q, queue_line line, assignment *job, failure *why) {
    const line_meaning meaning = assignment_parse(line.text, job, why);
    if (meaning == LINE_COMMENT) return NOT_A_JOB;
    const bool is_unusable = meaning == LINE_UNUSABLE;
    if (is_unusable || (job->kind->input_file && !assignment_has_journal(job) &&
                        !reported_has(&q->reported, job) && !has_start_file(q, job, why))) {
        if (set_add(q->named, line.text) && q->names_bad_lines)
            log_note("%s; line skipped and kept", about_line(q, line, why->text).text);
        return is_unusable ? NEVER_READY : NOT_YET_READY;
    }
    bool is_news = false;
    const char *cause = failed_jobs_cause(&q->failed, job, &is_news);
    if (!cause) return READY;
    if (is_news) {
        fail_job(why, "%s; line skipped and kept: the %s test of %s is set aside for now",
                 about_line(q, line, cause).text, job->kind->name, modulus_name(job->modulus).text);
        log_note("%s", why->text);
        q->on_set_aside(q->context, why);
    }
    fail_job(why, "%s", cause);
    return NOT_YET_READY;
}

/* A mistake far down the queue should be heard of now, not when its turn comes. */
static void survey(queue *q, const queue_text *text) {
    if (!q->names_bad_lines || text->version == q->surveyed_version) return;
    assignment job;
    failure ignored;
    for (queue_line line = {0}; queue_next_line(text, &line);) examine(q, line, &job, &ignored);
    q->surveyed_version = text->version;
}

static bool may_be_mixed(const queue *q, const queue_text *text) {
    return text->is_being_written && !shared_file_is_quiet(q->file.text, OVERWRITING_SECONDS);
}

static void update_factors(queue *q) {
    factored_watch(&q->factored, q->results_file.text);
    q->watch_results(&q->factored);
    q->has_new_factor = factored_update(&q->factored) || q->has_new_factor;
}

static bool load(queue *q, queue_text *text, failure *why) {
    q->loaded_version = queue_file_version(q->file.text);
    q->last_look = clock_seconds();
    q->is_settled = false;
    if (!queue_file_load(q->file.text, text, &q->is_settled, why)) return false;
    if (may_be_mixed(q, text)) text->contents.size = 0;
    if (!reported_update(&q->reported, q->results_file.text, q->results_apart, why)) return false;
    update_factors(q);
    if (text->contents.size > 0) survey(q, text);
    return true;
}

/* A result that is still being delivered takes its own line away. */
static bool is_delivered(const queue *q, const assignment *job) {
    return (reported_has(&q->reported, job) || factored_ends(&q->factored, job)) &&
           !assignment_has_journal(job);
}

static bool is_stale(void *context, const assignment *job, size_t line_number) {
    queue *q = context;
    if (!is_delivered(q, job)) return false;
    const label key = assignment_key(job, true);
    if (!set_add(q->named, view_of(key.text))) return true;
    if (reported_has(&q->reported, job)) {
        log_note("%s:%zu: assignment %s already has its result in %s, and is not run again",
                 q->file.text, line_number, job->id, q->results_file_of(q->context, job).text);
    } else {
        log_note("%s:%zu: %s has the factor %.200s, so its %s test is removed from the queue",
                 q->file.text, line_number, modulus_name(job->modulus).text,
                 factored_ends(&q->factored, job), job->kind->name);
    }
    return true;
}

static void remove_stale_lines(queue *q, const queue_text *text) {
    failure why;
    if (text->is_being_written) return;
    const shared_outcome outcome = queue_file_remove_all(q->file.text, text, is_stale, q, &why);
    if (outcome == SHARED_FAILED) log_note("%s", why.text);
    q->has_new_factor = q->has_new_factor && outcome == SHARED_CHANGED;
    q->is_settled = false;
}

/* One pass through the lines. Without a claim to take, it only looks. */
typedef struct {
    const queue_text *text;
    assignment *job;
    claim *claim;
    queue_outcome otherwise; /* what to return if no job is found */
    lock_outcome claimed;
    bool has_stale_lines;
} search;

static void expect(search *s, queue_outcome outcome) {
    s->otherwise = LARGER(s->otherwise, outcome);
}

static bool take_line(queue *q, search *s, queue_line line, failure *why) {
    assignment *job = s->job;
    const readiness state = examine(q, line, job, why);
    if (state == NOT_YET_READY) expect(s, QUEUE_WAITING);
    if (state != READY && state != NOT_A_JOB && q->stuck.count++ == 0)
        q->stuck.first = about_line(q, line, why->text);
    if (state != READY || !q->may_take(q->context, job)) return false;
    if (is_stale(q, job, line.number)) {
        s->has_stale_lines = true;
        return false;
    }
    if (s->text->is_being_written && assignment_has_journal(job)) return false;

    s->claimed = assignment_is_claimed(job) ? LOCK_BUSY
                 : s->claim                 ? assignment_claim(job, s->claim, why)
                                            : LOCK_TAKEN;
    if (s->claimed == LOCK_BUSY) expect(s, QUEUE_BLOCKED);
    return s->claimed != LOCK_BUSY;
}

static queue_outcome find_job(queue *q, search *s, bool urgent_only, failure *why) {
    q->stuck.count = 0;
    q->growing_file.text[0] = '\0';
    s->otherwise = s->text->is_being_written ? QUEUE_BEING_WRITTEN : QUEUE_EMPTY;
    for (int urgent = 1; urgent >= urgent_only; urgent--) {
        for (queue_line line = {0}; queue_next_line(s->text, &line);) {
            if (line_may_be_urgent(line.text) == urgent && take_line(q, s, line, why))
                return s->claimed == LOCK_TAKEN ? QUEUE_JOB : QUEUE_UNCLAIMED_JOB;
        }
    }
    if (q->growing_file.text[0] && !shared_file_is_quiet(q->growing_file.text, QUIET_SECONDS + 1))
        expect(s, QUEUE_BEING_WRITTEN);
    return s->otherwise;
}

/* Looking without the lock spares an idle worker from writing to the disk. */
static queue_outcome look(queue *q, assignment *job) {
    auto_queue_text text = {0};
    failure ignored;
    if (!q->is_settled || queue_file_version(q->file.text) != q->loaded_version ||
        !queue_text_read(q->file.text, &text, &ignored))
        return QUEUE_JOB;
    search s = {.text = &text, .job = job};
    const queue_outcome outcome =
        text.is_being_written ? QUEUE_JOB : find_job(q, &s, false, &ignored);
    return s.has_stale_lines ? QUEUE_JOB : outcome;
}

/* Another worker can end a delivery without the queue's lock, so only the holder of a job's claim
 * can be sure that it has no result. */
static queue_outcome claim_unreported_job(queue *q, search *s, failure *why) {
    queue_outcome outcome = QUEUE_EMPTY;
    while ((outcome = find_job(q, s, false, why)) == QUEUE_JOB) {
        const bool is_read =
            reported_update(&q->reported, q->results_file.text, q->results_apart, why);
        if (is_read && !is_delivered(q, s->job)) break;
        claim_release(s->claim);
        if (!is_read) return QUEUE_FAILED;
    }
    return outcome;
}

static queue_outcome take_with_lock(queue *q, assignment *job, claim *c, failure *why) {
    auto_lock lock = {0};
    auto_queue_text text = {0};
    search s = {.text = &text, .job = job, .claim = c};
    if (!shared_lock_wait(&lock, q->file.text, why) || !load(q, &text, why)) return QUEUE_FAILED;
    const queue_outcome outcome = claim_unreported_job(q, &s, why);
    if (s.has_stale_lines || q->has_new_factor) remove_stale_lines(q, &text);
    if (outcome == QUEUE_JOB) q->is_settled = false; /* its line will be removed */
    if (outcome != QUEUE_EMPTY && outcome != QUEUE_WAITING) return outcome;
    if (merge_is_coming(q->file.text, QUIET_SECONDS + 1) || merge_has_writer(q->file.text))
        return QUEUE_BEING_WRITTEN;
    return q->is_settled ? outcome : QUEUE_WAITING;
}

queue_outcome queue_take(queue *q, assignment *job, claim *c, failure *why) {
    const queue_outcome outcome = look(q, job);
    return outcome == QUEUE_JOB ? take_with_lock(q, job, c, why) : outcome;
}

const job_kind *queue_urgent_kind(queue *q) {
    if (queue_file_version(q->file.text) == q->loaded_version &&
        clock_seconds() - q->last_look < URGENT_LOOK_SECONDS)
        return NULL;
    file_lock lock;
    failure ignored; /* whatever is wrong will be said when the job ends */
    if (shared_lock_try(&lock, q->file.text, &ignored) != LOCK_TAKEN) return NULL;
    auto_queue_text text = {0};
    const bool loaded = load(q, &text, &ignored);
    lock_release(&lock);
    q->is_settled = false;

    assignment job;
    const bool urgent =
        loaded && find_job(q, &(search){.text = &text, .job = &job}, true, &ignored) == QUEUE_JOB;
    return urgent ? job.kind : NULL;
}

/* The glance at the file starts the wait for it to be quiet, where only time can tell. */
bool queue_factor_ends(queue *q, const assignment *job) {
    auto_lock lock = {0};
    auto_queue_text text = {0};
    failure ignored; /* whatever is wrong will be said when the job ends */
    shared_file_is_quiet(q->file.text, 0);
    update_factors(q);
    if (q->has_new_factor && !shared_file_has_writer(q->file.text) &&
        shared_lock_try(&lock, q->file.text, &ignored) == LOCK_TAKEN && load(q, &text, &ignored))
        remove_stale_lines(q, &text);
    return factored_ends(&q->factored, job) != NULL;
}

bool queue_is_active(const queue *q) {
    return !shared_file_is_quiet(q->growing_file.text, QUIET_SECONDS + 1) ||
           !shared_file_is_quiet(q->file.text, QUIET_SECONDS + 1) ||
           merge_is_coming(q->file.text, QUIET_SECONDS + 1);
}
