#include "mersenne/run/resume.h"

#include "base/host.h"
#include "base/log.h"
#include "base/stop.h"
#include "mersenne/store/checkpoints.h"

#include <inttypes.h>

/* Halving undoes a doubling mod p, and p - 1 doublings change nothing. */
static uint32_t starting_shift(const test_state *state) {
    const uint32_t period = state->modulus.exponent - 1;
    return shift_after_squarings(state->shift, period - state->iteration % period, state->modulus);
}

/* Whether the options allow going on from `good`, which came from `source`. */
static bool runner_may_resume(const runner *r, const char *source) {
    const run_options *options = r->options;
    if (options->shift != CHOOSE_FOR_ME && options->shift != starting_shift(&r->good)) {
        return fail_input(
            r->why,
            "--shift %" PRId64
            " conflicts with %s, which began with shift %u; drop --shift, or use another --dir",
            options->shift, source, starting_shift(&r->good));
    }
    if (options->stop_after && options->stop_after < r->good.iteration) {
        return fail_input(r->why,
                          "--iterations %u conflicts with %s, which is at iteration %u; ask for "
                          "more, or use another --dir",
                          options->stop_after, source, r->good.iteration);
    }
    return true;
}

step runner_resume(runner *r) {
    const run_options *options = r->options;
    const sequence *steps = r->start.sequence;
    r->start.shift = options->shift == CHOOSE_FOR_ME
                         ? shift_other_than(0, host_random(), r->start.modulus)
                         : (uint32_t)options->shift;
    if (!checkpoints_adopt_copies(r->claim, &r->start, r->why)) return STEP_FAILED;
    const checkpoint_outcome found = checkpoints_load(
        r->claim, &r->start, (checkpoint_query){.at_most = UINT32_MAX}, &r->good, r->why);
    if (found == CHECKPOINT_FAILED) return STEP_FAILED;
    if (found == CHECKPOINT_NONE) state_copy(&r->good, &r->start);
    r->good_is_verified = found != CHECKPOINT_UNVERIFIED;

    if (!runner_may_resume(r, label_of("the checkpoint in %s", r->claim->folder.text).text) ||
        !runner_open_engine(r))
        return STEP_FAILED;
    const bool may_import =
        found == CHECKPOINT_NONE && steps->import && !r->start.modulus.is_plus_one;
    const step imported = may_import ? steps->import(r) : STEP_DONE;
    if (imported != STEP_DONE) return imported;
    if (steps->prepare && !steps->prepare(r, found == CHECKPOINT_NONE)) return STEP_FAILED;
    r->start.shift = starting_shift(&r->good);
    if (found == CHECKPOINT_NONE) {
        runner_save(r);
    } else if (r->good.iteration > 0) {
        log_note("resuming %s of %s at iteration %u",
                 steps->stage ? steps->name : label_of("the %s test", steps->name).text,
                 modulus_name(r->good.modulus).text, r->good.iteration);
    }
    return STEP_DONE;
}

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
    log_note("checking %s, at iteration %u", file, r->good.iteration);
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
