#include "mersenne/run/import.h"

#include "base/log.h"
#include "base/stop.h"
#include "mersenne/run/resume.h"

#include <inttypes.h>

/* A file that is unsound is passed over. A failing disk or device fails the step instead, since a
 * test that began afresh would never look at the file again. */
static step import_file(runner *r, const importer *how, const char *file, bool *imported) {
    uint64_t res64 = 0;
    state_copy(&r->good, &r->start);
    if (!foreign_read(how->test, file, &r->good, &res64, r->why)) {
        if (!is_refusal(r->why->blame)) return STEP_FAILED;
        log_note("not importing %s: %s", file, r->why->text);
        return STEP_DONE;
    }
    if (!runner_may_resume(r, file)) return STEP_FAILED;
    log_note("checking %s, at iteration %" PRIu32, file, r->good.iteration);
    const step outcome = how->check(r, res64, imported);
    if (outcome == STEP_FAILED) {
        fail_again(r->why, "cannot import %s: %s. The next start tries again", file, r->why->text);
    } else if (*imported) {
        log_note("imported %s, which stays where it is", file);
    } else if (outcome == STEP_DONE) {
        log_note("not importing %s: %s", file, how->unsound);
    }
    return outcome;
}

step import_checkpoint(runner *r, const importer *how) {
    auto_listing files = {0};
    step outcome =
        foreign_list(how->test, r->start.modulus, &files, r->why) ? STEP_DONE : STEP_FAILED;
    bool imported = false;
    stop_allow_exit();
    for (size_t i = 0; outcome == STEP_DONE && !imported && i < files.count; i++)
        outcome = import_file(r, how, files.names[i], &imported);
    stop_forbid_exit();
    if (!imported) state_copy(&r->good, &r->start);
    return outcome;
}
