#include "daemon/reload.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/stop.h"
#include "work/queue/failed_jobs.h"
#include "work/status_file.h"

#include <inttypes.h>
#include <string.h>

static const char REQUEST_FILE[] = STATUS_FOLDER "/reload";
static const double PATIENCE_SECONDS = 60, POLL_SECONDS = 0.05;

static label answered;

static label requested_token(void) {
    json_auto_t *request = json_file_read(REQUEST_FILE);
    return label_of("%s", json_text_in(request, "token"));
}

bool reload_is_requested(label *token) {
    *token = requested_token();
    return token->text[0] && strcmp(token->text, answered.text) != 0;
}

void reload_answer(label token, const failure *refusal, bool is_unsaved) {
    answered = token;
    status_file_say("reload",
                    json_pack("{so so sb}", "token", json_printable(token.text), "refusal",
                              refusal ? json_printable(refusal->text) : json_null(), "is_unsaved",
                              is_unsaved));
}

/* Counts the daemons that have yet to answer. */
static bool read_answers(label token, size_t *silent, failure *why) {
    json_auto_t *statuses = status_files_read(why);
    if (!statuses) return false;
    bool is_accepted = true;
    size_t daemons = 0;
    *silent = 0;
    EACH_JSON(status, statuses) {
        const json_t *answer = json_object_get(status, "reload");
        if (json_number_in(status, "worker") >= 0 || !json_flag_in(status, "alive")) continue;
        daemons++;
        if (strcmp(json_text_in(answer, "token"), token.text) != 0) {
            ++*silent;
        } else if (*json_text_in(answer, "refusal")) {
            is_accepted = fail_input(why, "the daemon keeps its old settings: %s",
                                     json_text_in(answer, "refusal"));
            if (json_flag_in(answer, "is_unsaved")) why->blame = BLAME_SYSTEM;
        }
    }
    return is_accepted &&
           (daemons > 0 || fail(why, "no daemon is running in this folder; check --dir. Its next "
                                     "start reads the settings anyway"));
}

/* A later request may replace ours, and is then as good. */
static bool await_answers(label token, failure *why) {
    size_t silent = 1;
    for (const double start = clock_seconds();
         clock_seconds() - start < PATIENCE_SECONDS && stop_sleep(POLL_SECONDS);) {
        const label latest = requested_token();
        if (latest.text[0]) token = latest;
        if (!read_answers(token, &silent, why)) return false;
        if (silent == 0) return true;
    }
    return fail(why, "the daemon has not answered; see its log");
}

bool reload_request(failure *why) {
    const label token = label_of("%016" PRIx64, host_random());
    json_auto_t *request = json_pack("{ss}", "token", token.text);
    const bool is_sent =
        read_answers(token, &(size_t){0}, why) && json_file_write(REQUEST_FILE, request, why);
    const bool is_taken = is_sent && await_answers(token, why);
    if (is_sent)
        file_remove(REQUEST_FILE, &(failure){0}); /* one that stays is answered only once */
    return is_taken;
}
