#include "mersenne/run/runner.h"

#include "base/host.h"
#include "base/log.h"
#include "base/stop.h"
#include "engine/residue.h"
#include "mersenne/gerbicz.h"
#include "mersenne/proof/spans.h"
#include "mersenne/store/foreign.h"
#include "mersenne/store/shelf.h"

#include <inttypes.h>

/* Halving undoes a doubling mod p, and p - 1 doublings change nothing. */
static uint32_t starting_shift(const test_state *state) {
    const uint32_t period = state->exponent - 1;
    return shift_after_squarings(state->shift, period - state->iteration % period, state->exponent);
}

static bool agrees_with_options(const runner *r, const char *source) {
    const run_options *options = r->options;
    if (options->shift != CHOOSE_FOR_ME && options->shift != starting_shift(&r->good)) {
        return fail_input(r->why,
                          "--shift %" PRId64 " conflicts with %s, which began with shift %" PRIu32
                          "; drop --shift, or use another --dir",
                          options->shift, source, starting_shift(&r->good));
    }
    if (options->stop_after && options->stop_after < r->good.iteration) {
        return fail_input(r->why,
                          "--iterations %" PRIu32
                          " conflicts with %s, which is at iteration %" PRIu32
                          "; ask for more, or use another --dir",
                          options->stop_after, source, r->good.iteration);
    }
    return true;
}

static bool check_import(runner *r, uint64_t res64, failure *why) {
    if (r->good.kind == TEST_LL)
        return jacobi_passes(&r->good) || fail(why, "it fails the Jacobi check");
    stint s = runner_stint(r);
    if (!gerbicz_recover_value(&s, &r->good)) return engine_report_check(r->engine, s.report, why);
    return residue_low_bits(r->good.value) == res64 || fail(why, "its residue does not match");
}

static void import_proof_points(runner *r) {
    const uint32_t p = r->good.exponent;
    mpz_t value;
    mpz_init(value);
    failure why;
    for (uint32_t k = proof_point_after(p, proof_greatest_power(p), 0); k <= r->good.iteration;
         k = proof_point_after(p, proof_greatest_power(p), k)) {
        if (!foreign_read_proof_point(p, k, value) || point_write(&r->points, k, value, &why))
            continue;
        log_note("cannot import the proof points: %s", why.text);
        break;
    }
    mpz_clear(value);
}

/* Leaves `good` at the start if there is nothing sound to import. */
static bool import_checkpoint(runner *r) {
    listing files;
    bool proceed = foreign_list(r->start.kind, r->start.exponent, &files, r->why), imported = false;
    stop_allow_exit();
    for (size_t i = 0; proceed && !imported && i < files.count; i++) {
        const char *file = files.names[i];
        uint64_t res64 = 0;
        failure why;
        state_copy(&r->good, &r->start);
        if (foreign_read(file, &r->good, &res64, &why)) {
            proceed = agrees_with_options(r, file);
            if (!proceed) break;
            log_note("checking %s, at iteration %" PRIu32, file, r->good.iteration);
            imported = check_import(r, res64, &why);
        }
        if (imported) {
            log_note("imported %s, which stays where it is", file);
        } else {
            log_note("not importing %s: %s", file, why.text);
        }
    }
    if (imported && r->good.kind == TEST_PRP && r->options->proof_power != 0)
        import_proof_points(r);
    stop_forbid_exit();
    if (!imported) state_copy(&r->good, &r->start);
    listing_free(&files);
    return proceed;
}

step runner_resume(runner *r) {
    const run_options *options = r->options;
    const uint32_t p = r->start.exponent;
    r->start.shift = (uint32_t)(options->shift == CHOOSE_FOR_ME ? 1 + host_random() % (p - 1)
                                                                : (uint64_t)options->shift);
    const shelf_outcome found =
        shelf_load(r->claim, &r->start, (shelf_query){.at_most = UINT32_MAX}, &r->good, r->why);
    if (found == SHELF_FAILED) return STEP_FAILED;
    if (found == SHELF_NONE) state_copy(&r->good, &r->start);
    r->good_is_verified = found != SHELF_UNVERIFIED;

    if (!agrees_with_options(r, label_of("the checkpoint in %s", r->claim->folder.text).text) ||
        !runner_open_engine(r) || (found == SHELF_NONE && !import_checkpoint(r)) ||
        !runner_choose_proof_power(r, found == SHELF_NONE))
        return STEP_FAILED;
    r->start.shift = starting_shift(&r->good);
    if (found == SHELF_NONE) {
        runner_save(r);
    } else if (r->good.iteration > 0) {
        log_note("resuming the %s test of M%" PRIu32 " at iteration %" PRIu32,
                 test_name(r->good.kind), p, r->good.iteration);
    }
    return STEP_DONE;
}
