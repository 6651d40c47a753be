/* The proof's part in a run: its power at the start, and building it at the end. */
#include "mersenne/run/runner.h"

#include "base/log.h"
#include "base/memory.h"
#include "mersenne/proof/proof.h"
#include "mersenne/proof/repair.h"
#include "mersenne/proof/spans.h"

#include <inttypes.h>
#include <stdlib.h>

static const double MOST_OF_THE_DISK = 0.8;

path run_proof_file(const claim *c) { return claim_file(c, ".proof"); }

static void lower_power(runner *r, uint32_t power, const char *reason) {
    if (power >= r->good.history.proof_power) return;
    if (power > 0) {
        log_note("lowering the proof power of M%" PRIu32 " from %" PRIu32 " to %" PRIu32 ": %s",
                 r->good.exponent, r->good.history.proof_power, power, reason);
    } else {
        log_note("M%" PRIu32 " will have no proof: %s", r->good.exponent, reason);
    }
    r->good.history.proof_power = power;
}

static bool fit_power_to_disk(runner *r) {
    const uint32_t p = r->good.exponent;
    const char *folder = r->options->proof_folder ? r->options->proof_folder : ".";
    uint64_t free_bytes = 0;
    if (!folder_create(folder, r->why) || !folder_free_space(folder, &free_bytes, r->why))
        return false;

    const double to_come = 1 - (double)r->good.iteration / p,
                 room = (double)free_bytes * MOST_OF_THE_DISK;
    uint32_t power = r->good.history.proof_power;
    const double needed = (double)proof_disk_bytes(p, power) * to_come;
    while ((double)proof_disk_bytes(p, power) * to_come > room) power--;
    const label shortage = label_of("its points need %.0f MB more, and the disk has %.0f MB free",
                                    needed / 1e6, (double)free_bytes / 1e6);
    if (r->options->proof_power == CHOOSE_FOR_ME) {
        lower_power(r, power, shortage.text);
    } else if (needed > room) {
        log_note("keeping the proof power that was asked for, though %s", shortage.text);
    }
    return true;
}

bool runner_choose_proof_power(runner *r, bool is_new) {
    if (r->good.kind != TEST_PRP) return true;
    const uint32_t p = r->good.exponent;
    const int asked = r->options->proof_power;
    if (asked != CHOOSE_FOR_ME) {
        r->good.history.proof_power = (uint32_t)asked;
    } else if (is_new) {
        r->good.history.proof_power = proof_usual_power(p);
    }
    lower_power(r, proof_greatest_power(p), "the exponent is too small");
    lower_power(r,
                repair_affordable_power(&r->points, r->good.history.proof_power, r->good.iteration),
                "too many of the earlier points are missing");
    return r->good.history.proof_power == 0 || fit_power_to_disk(r);
}

static stint_outcome build_and_verify(runner *r, stint *s, label *md5, failure *why) {
    const uint32_t power = r->good.history.proof_power;
    const path name = run_proof_file(r->claim);
    bytes residues[MAX_PROOF_POWER + 1] = {{0}};
    stint_outcome outcome = proof_build(s, &r->points, power, r->good.value, residues, why);
    if (outcome == STINT_PASSED &&
        !proof_file_write(name.text, r->claim->staging.text, r->good.exponent, power,
                          r->options->factors, residues, md5, why))
        outcome = STINT_FAILED;
    for (size_t i = 0; i < COUNT_OF(residues); i++) free(residues[i].data);
    if (outcome != STINT_PASSED) return outcome;

    /* From the disk, since that copy is the one that others will see. */
    proof_file file;
    return proof_file_open(&file, name.text, why) ? proof_verify(s, &file, why) : STINT_FAILED;
}

/* Nearly always the first try succeeds. If not, each repair is followed by another. */
static stint_outcome prove_at_power(runner *r, stint *s, label *md5, failure *why) {
    stint_outcome (*const repairs[])(stint *, const point_store *, uint32_t,
                                     failure *) = {repair_lost_points, repair_wrong_points};
    stint_outcome outcome = build_and_verify(r, s, md5, why);
    for (size_t i = 0; outcome == STINT_FAILED && i < COUNT_OF(repairs); i++) {
        outcome = repairs[i](s, &r->points, r->good.history.proof_power, why);
        if (outcome != STINT_PASSED) break;
        outcome = build_and_verify(r, s, md5, why);
    }
    return outcome;
}

step runner_prove(runner *r, label *md5) {
    failure why;
    saver_flush(&r->saver, &why);
    for (;;) {
        lower_power(
            r, repair_affordable_power(&r->points, r->good.history.proof_power, r->good.iteration),
            "too many of its points are missing");
        if (r->good.history.proof_power == 0) break;
        stint s = runner_stint(r);
        const stint_outcome outcome = prove_at_power(r, &s, md5, &why);
        if (outcome != STINT_FAILED) return runner_after_stint(r, &s, outcome, NULL);
        if (!claim_check(r->claim, r->why)) return STEP_FAILED;
        lower_power(r, r->good.history.proof_power - 1, why.text);
    }
    return file_remove(run_proof_file(r->claim).text, r->why) ? STEP_DONE : STEP_FAILED;
}
