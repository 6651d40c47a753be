#include "job/saved_work.h"

#include "base/log.h"

#include <inttypes.h>
#include <string.h>

#define NEWEST ".ckpt"
#define OLDER ".ckpt.old"
#define NAMES(start)                                                                               \
    start OLDER ".damaged", start NEWEST ".damaged", start OLDER, start NEWEST, NULL

static const size_t MOST_BYTES = (size_t)4 << 30;

void body_put(text_builder *body, uint64_t number) { text_add_bytes(body, &number, sizeof number); }

void body_put_residue(text_builder *body, const mpz_t x, modulus m) {
    auto_bytes value = residue_to_bytes(x, m);
    text_add_bytes(body, value.data, value.size);
}

/* The count comes first, so that a later version may know more kinds of error. */
void body_put_history(text_builder *body, const test_history *history) {
    body_put(body, ERROR_KINDS);
    for (size_t i = 0; i < ERROR_KINDS; i++) body_put(body, history->errors[i]);
    body_put(body, history->least_length);
    body_put(body, (uint64_t)(history->seconds * 1000));
}

static const uint8_t *take(body_reader *body, size_t size) {
    const uint8_t *start = body->rest.data;
    body->is_unsound = body->is_unsound || size > body->rest.size;
    if (body->is_unsound) return NULL;
    body->rest = (bytes_view){start + size, body->rest.size - size};
    return start;
}

uint64_t body_get(body_reader *body, uint64_t least, uint64_t most) {
    uint64_t number = 0;
    const uint8_t *data = take(body, sizeof number);
    if (data) memcpy(&number, data, sizeof number);
    body->is_unsound = body->is_unsound || number < least || number > most;
    return body->is_unsound ? 0 : number;
}

void body_get_residue(body_reader *body, mpz_t x, modulus m) {
    const uint8_t *data = take(body, residue_size(m));
    body->is_unsound = !data || !residue_from_bytes(x, data, m);
}

test_history body_get_history(body_reader *body) {
    test_history history = {0};
    const uint64_t kinds = body_get(body, 0, ERROR_KINDS);
    for (size_t i = 0; i < kinds; i++) history.errors[i] = (uint32_t)body_get(body, 0, UINT32_MAX);
    history.least_length = (uint32_t)body_get(body, 0, UINT32_MAX);
    history.seconds = (double)body_get(body, 0, UINT64_MAX) / 1000;
    return history;
}

/* What follows the prefix in the names of the job's files. */
static label name_of(const assignment *job) {
    label name = {""};
    for (size_t i = 0; i < MOST_TERMS; i++)
        name = label_of("%s.%" PRIu64, name.text, job->terms[i]);
    return label_of("%s.%lu", name.text, text_crc(job->factors));
}

static path file_of(const job_context *context, const char *ending) {
    return claim_file(context->claim, label_of("%s%s", name_of(context->job).text, ending).text);
}

static record_format envelope_of(const job_context *context, const work_format *format) {
    return (record_format){format->magic, format->version, .modulus = context->job->modulus};
}

/* The draft is whole before either name changes, and a kill between the two leaves the older. */
bool saved_work_write(const job_context *context, const work_format *format, const void *state,
                      failure *why) {
    const claim *c = context->claim;
    text_builder body = {0};
    format->write(&body, state);
    auto_free char *data = text_end(&body);
    const path newest = file_of(context, NEWEST), draft = path_of("%s/work", c->staging.text);
    return claim_check(c, why) &&
           envelope_write(draft.text, c->staging.text, envelope_of(context, format),
                          &(bytes_view){data, body.size}, 1, why) &&
           (file_is_missing(newest.text) ||
            file_rename(newest.text, file_of(context, OLDER).text, why)) &&
           file_rename(draft.text, newest.text, why);
}

static record_outcome read_file(const char *file, record_format envelope, const work_format *format,
                                void *state, failure *why) {
    auto_bytes contents = {0};
    const record_outcome outcome = envelope_read(file, &envelope, MOST_BYTES, &contents, why);
    if (outcome != RECORD_READ) return outcome;
    body_reader body = {{contents.data, contents.size}, false};
    format->read(&body, state);
    return body.is_unsound || body.rest.size > 0
               ? record_is_damaged(why, file, "holds what this job cannot have saved")
               : RECORD_READ;
}

bool saved_work_read(const job_context *context, const work_format *format, void *state,
                     bool *is_found, failure *why) {
    const path files[] = {file_of(context, NEWEST), file_of(context, OLDER)};
    *is_found = false;
    for (size_t i = 0; i < COUNT_OF(files) && !*is_found; i++) {
        const char *file = files[i].text;
        if (file_is_missing(file)) continue;
        const record_outcome outcome =
            read_file(file, envelope_of(context, format), format, state, why);
        if (outcome == RECORD_REFUSED) return false;
        *is_found = outcome == RECORD_READ;
        if (*is_found) break;
        log_note("%s; set aside as %s.damaged", why->text, file);
        if (!file_rename(file, path_of("%s.damaged", file).text, why)) return false;
    }
    return true;
}

void saved_work_note(const assignment *job, json_t *notes) {
    json_put_text(notes, "work_name", name_of(job).text);
}

bool saved_work_list(const claim *c, listing *files, failure *why) {
    _Static_assert(MOST_TERMS == 5, "the files' names have five terms and a CRC");
    return folder_find(c->folder.text, c->prefix.text, (const char *[]){NAMES(".#.#.#.#.#.#")},
                       files, why);
}

bool saved_work_remove(const claim *c, const json_t *notes, const run_options *run, failure *why) {
    (void)run;
    auto_listing files = {0};
    const label start = label_of("%s%s", c->prefix.text, json_text_in(notes, "work_name"));
    return (notes
                ? folder_find(c->folder.text, start.text, (const char *[]){NAMES("")}, &files, why)
                : saved_work_list(c, &files, why)) &&
           files_remove(&files, why);
}
