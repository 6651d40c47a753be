#include "work/delivery.h"

#include "base/log.h"
#include "base/memory.h"
#include "work/notify.h"
#include "work/primenet.h"
#include "work/queue_file.h"
#include "work/result.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { JOURNAL_VERSION = 1, MAX_UNSEEN_RESULTS_BYTES = 1 << 30 };

typedef struct {
    int version;
    const char *result, *announcement;
    const char *results_file;
    json_int_t results_size; /* before this result */
    const char *queue_file, *id, *factors;
    int squarings;
    int copies; /* of its line in the queue, before one is removed */
    int proof_power;
} journal;

#define JOURNAL_FORMAT "{si ss ss ss sI ss ss ss si si si}"
#define JOURNAL_FIELDS(FIELD)                                                                      \
    FIELD(version), FIELD(result), FIELD(announcement), FIELD(results_file), FIELD(results_size),  \
        FIELD(queue_file), FIELD(id), FIELD(factors), FIELD(squarings), FIELD(copies),             \
        FIELD(proof_power)
#define PACKED(name) #name, j->name
#define UNPACKED(name) #name, &j.name

static path journal_file(const claim *c) { return claim_file(c, ".result"); }

bool delivery_is_pending(const claim *c) { return file_exists(journal_file(c).text); }

static bool size_if_present(const char *file, uint64_t *size, failure *why) {
    *size = 0;
    return !file_exists(file) || file_size(file, size, why);
}

static bool is_reported(const journal *j, bool *reported, failure *why) {
    uint64_t size = 0;
    bytes since;
    if (!size_if_present(j->results_file, &size, why)) return false;
    const uint64_t from = (uint64_t)j->results_size <= size ? (uint64_t)j->results_size : 0;
    *reported = false;
    if (size == from) return true;
    if (!file_read_part(j->results_file, from, SMALLER(size - from, MAX_UNSEEN_RESULTS_BYTES),
                        &since, why))
        return false;
    *reported = memmem(since.data, since.size, j->result, strlen(j->result)) != NULL;
    free(since.data);
    return true;
}

/* The claim is tested under the lock, which a new owner would need in order to report. */
static bool append_result(const claim *c, const journal *j, failure *why) {
    file_lock lock;
    if (!lock_wait(&lock, shared_lock_name(j->results_file).text, why)) return false;
    bool reported = false;
    const bool appended = claim_check(c, why) && is_reported(j, &reported, why) &&
                          (reported || file_append_line(j->results_file, j->result, why));
    lock_release(&lock);
    return appended;
}

static bool move_proof(const claim *c, const journal *j, failure *why) {
    const path built = run_proof_file(c);
    if (!j->proof_power || !file_exists(built.text)) return true;
    const path published = path_of("proof/%" PRIu32 "-%d.proof", c->exponent, j->proof_power);
    return folder_create("proof", why) && file_rename(built.text, published.text, why);
}

static bool remove_line(const claim *c, const journal *j, failure *why) {
    if (j->copies == 0) return true;
    assignment job = {
        .kind = c->kind, .exponent = c->exponent, .squarings = (uint32_t)j->squarings};
    snprintf(job.id, sizeof job.id, "%s", j->id);
    snprintf(job.factors, sizeof job.factors, "%s", j->factors);
    return queue_file_remove(j->queue_file, &job, (size_t)j->copies, why);
}

static bool carry_out(const claim *c, const journal *j, const work_settings *settings,
                      failure *why) {
    if (!append_result(c, j, why) || !move_proof(c, j, why)) return false;
    log_live_line("");
    log_output("%s", j->announcement);
    if (!claim_check(c, why) || !remove_line(c, j, why) ||
        (c->kind == TEST_CERT && !file_remove(assignment_cert_file(c->exponent).text, why)) ||
        !primenet_withdraw_progress(c, why) || !run_clean_up(c, settings->run.proof_folder, why))
        return false;
    notify_result(settings, j->announcement, j->result);
    return file_remove(journal_file(c).text, why);
}

static bool write_journal(const claim *c, const journal *j, failure *why) {
    json_error_t error;
    json_t *object = json_pack_ex(&error, 0, JOURNAL_FORMAT, JOURNAL_FIELDS(PACKED));
    if (!object) return fail(why, "cannot record the result: %s", error.text);
    char *text = must_have(json_dumps(object, JSON_INDENT(2)));
    const bool written = file_replace(journal_file(c).text, c->staging.text,
                                      &(bytes_view){text, strlen(text)}, 1, why);
    free(text);
    json_decref(object);
    return written;
}

bool delivery_make(const claim *c, const assignment *job, const test_result *result,
                   const char *queue_file, const work_settings *settings, failure *why) {
    const path results_file = worker_results_file(settings);
    uint64_t results_size = 0;
    queue_text queue = {0};
    if (!size_if_present(results_file.text, &results_size, why) ||
        (queue_file && !queue_text_read(queue_file, &queue, why)))
        return false;
    assignment listed = *job;
    const size_t copies = queue_find(&queue, &listed);
    queue_text_free(&queue);

    char *line = result_json(listed.id[0] ? &listed : job, result, settings);
    const label announcement = result_announcement(job, result);
    const journal j = {.version = JOURNAL_VERSION,
                       .result = line,
                       .announcement = announcement.text,
                       .results_file = results_file.text,
                       .results_size = (json_int_t)results_size,
                       .queue_file = queue_file ? queue_file : "",
                       .id = listed.id,
                       .factors = job->factors,
                       .squarings = (int)job->squarings,
                       .copies = (int)copies,
                       .proof_power = (int)result->history.proof_power};
    const bool delivered = write_journal(c, &j, why) && carry_out(c, &j, settings, why);
    free(line);
    return delivered;
}

bool delivery_resume(const claim *c, const work_settings *settings, failure *why) {
    const path file = journal_file(c);
    json_error_t error;
    json_t *object = json_load_file(file.text, 0, &error);
    journal j = {0};
    bool delivered = false;
    if (!object ||
        json_unpack_ex(object, &error, 0, JOURNAL_FORMAT, JOURNAL_FIELDS(UNPACKED)) != 0) {
        fail_job(why,
                 "cannot read %s: %s; if its result is missing, remove it and run the test again",
                 file.text, error.text);
    } else if (j.version > JOURNAL_VERSION) {
        fail_job(why, "%s was written by a newer cllucas; use that one", file.text);
    } else {
        log_note("finishing the report of M%" PRIu32 ", which was cut off", c->exponent);
        delivered = carry_out(c, &j, settings, why);
    }
    json_decref(object);
    return delivered;
}

static bool resume_if_abandoned(test_kind kind, uint32_t exponent, const work_settings *settings,
                                failure *why) {
    claim c = {.kind = kind, .folder = test_folder(exponent)};
    if (!delivery_is_pending(&c)) return true;
    const lock_outcome outcome = claim_try(&c, kind, exponent, why);
    if (outcome != LOCK_TAKEN) return outcome == LOCK_BUSY;
    const bool resumed = !delivery_is_pending(&c) || delivery_resume(&c, settings, why);
    claim_release(&c);
    return resumed || why->blame == BLAME_JOB; /* which is said when its line comes up */
}

bool deliveries_resume_all(const work_settings *settings, failure *why) {
    listing folders;
    bool resumed = folder_list(".", "cllucas-[0-9]*", &folders, why);
    for (size_t i = 0; resumed && i < folders.count; i++) {
        const uint32_t exponent = (uint32_t)strtoul(strchr(folders.names[i], '-') + 1, NULL, 10);
        for (test_kind kind = 0; resumed && kind < TEST_KINDS; kind++)
            resumed = resume_if_abandoned(kind, exponent, settings, why);
    }
    listing_free(&folders);
    return resumed;
}
