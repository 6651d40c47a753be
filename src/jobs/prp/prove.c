#include "jobs/prp/prove.h"

#include "base/log.h"
#include "job/job.h"
#include "mersenne/proof/proof.h"
#include "mersenne/proof/repair.h"
#include "mersenne/proof_spans.h"
#include "mersenne/run/recover.h"

#include <string.h>

enum { LEAST_PLUS_ONE_EXPONENT = 128 };

static void lower_power(runner *r, uint32_t power, const char *reason) {
    if (power >= r->good.history.proof_power) return;
    if (power > 0) {
        log_note("lowering the proof power of %s from %u to %u: %s",
                 modulus_name(r->good.modulus).text, r->good.history.proof_power, power, reason);
    } else {
        log_note("%s will have no proof: %s", modulus_name(r->good.modulus).text, reason);
    }
    r->good.history.proof_power = power;
}

bool proof_open_points(runner *r, bool is_new) {
    const uint32_t first_point =
        proof_point_after(r->good.modulus.exponent, r->good.history.proof_power, 0);
    return storage_open(&r->options->points, r->claim, !is_new && first_point <= r->good.iteration,
                        &r->points, r->why);
}

/* Only a new test fits its power to the room. Later, a shortage may pass, and the points would
 * not come back. */
static bool reserve_room(runner *r, bool is_new) {
    const bool may_lower = is_new && r->options->proof_power == CHOOSE_FOR_ME;
    reservation made;
    if (!storage_reserve(&r->options->points, &r->points, r->good.history.proof_power, may_lower,
                         &made, r->why))
        return false;
    const label room =
        label_of("the disk has room for %s of its points", size_text(made.room).text);
    lower_power(r, made.power, room.text);
    const uint64_t on_device = r->engine->about.device_bytes;
    log_note("the proof of %s has power %u, and needs %s on disk and %s on the device",
             modulus_name(r->good.modulus).text, made.power, size_text(made.needed).text,
             on_device ? size_text(on_device).text : "nothing");
    if (made.needed > made.room) log_note("keeping that power, though %s", room.text);
    return true;
}

/* Modulo a short 2^p + 1, a value might be 2^p, which a proof cannot hold. */
bool proof_is_possible(modulus m) {
    return proof_greatest_power(m.exponent) > 0 && !is_power_of_three(m) &&
           (!m.is_plus_one || m.exponent >= LEAST_PLUS_ONE_EXPONENT);
}

bool proof_choose_power(runner *r, bool is_new) {
    const uint32_t p = r->good.modulus.exponent;
    const int asked = r->options->proof_power;
    if (is_new) r->good.history.proof_power = proof_usual_power(p);
    if (asked == 0 || (asked == CHOOSE_FOR_ME && r->good.history.proof_power == 0)) {
        r->good.history.proof_power = 0;
        return true;
    }
    if (!proof_open_points(r, is_new)) return false;
    if (asked != CHOOSE_FOR_ME) r->good.history.proof_power = (uint32_t)asked;
    lower_power(r, proof_is_possible(r->good.modulus) ? proof_greatest_power(p) : 0,
                "the exponent is too small");
    lower_power(r,
                repair_affordable_power(&r->points, r->good.history.proof_power, r->good.iteration),
                "too many of the earlier points are missing");
    return r->good.history.proof_power == 0 || reserve_room(r, is_new);
}

static computation_outcome build_and_verify(runner *r, computation *s, label *md5, failure *why) {
    const uint32_t power = r->good.history.proof_power;
    const path name = claim_proof_file(r->claim);
    bytes residues[MAX_PROOF_POWER + 1] = {{0}};
    computation_outcome outcome =
        proof_build(s, &r->points, power, r->good.residues[VALUE], residues, why);
    if (outcome == COMPUTATION_PASSED &&
        !proof_file_write(name.text, r->claim->staging.text, r->good.modulus, power,
                          assignment_factors(r->job), residues, md5, why))
        outcome = COMPUTATION_FAILED;
    for (size_t i = 0; i < COUNT_OF(residues); i++) free(residues[i].data);
    if (outcome != COMPUTATION_PASSED) return outcome;

    /* From the disk, since that copy is the one that others will see. */
    proof_file file;
    return proof_file_open(&file, name.text, why) ? proof_verify(s, &file, why)
                                                  : COMPUTATION_FAILED;
}

/* Nearly always the first try at a proof succeeds. If not, each repair is followed by another. */
static computation_outcome prove_at_power(runner *r, computation *s, label *md5, failure *why) {
    computation_outcome outcome = build_and_verify(r, s, md5, why);
    if (outcome != COMPUTATION_FAILED) return outcome;
    outcome = repair_lost_points(s, &r->points, r->good.history.proof_power, why);
    if (outcome != COMPUTATION_PASSED) return outcome;
    outcome = build_and_verify(r, s, md5, why);
    if (outcome != COMPUTATION_FAILED || !is_refusal(why->blame)) return outcome;
    outcome = repair_wrong_points(s, &r->points, r->good.history.proof_power, why);
    if (outcome != COMPUTATION_PASSED) return outcome;
    outcome = build_and_verify(r, s, md5, why);
    if (outcome == COMPUTATION_FAILED && is_refusal(why->blame))
        fail_device(why, "the proof fails though its points are right");
    return outcome;
}

/* The power is lowered only for points that are lost beyond repair. */
step proof_finish(runner *r, label *md5) {
    failure why;
    saver_flush(&r->saver, &why);
    if (saver_has_lost_point(&r->saver, r->why) ||
        (r->good.history.proof_power && !proof_open_points(r, false)))
        return STEP_FAILED;
    for (;;) {
        lower_power(
            r, repair_affordable_power(&r->points, r->good.history.proof_power, r->good.iteration),
            "too many of its points are missing");
        if (r->good.history.proof_power == 0) break;
        computation s = runner_computation(r);
        const computation_outcome outcome = prove_at_power(r, &s, md5, &why);
        if (outcome != COMPUTATION_FAILED) return runner_after_computation(r, &s, outcome, NULL);
        if (!claim_check(r->claim, r->why)) return STEP_FAILED;
        if (!is_refusal(why.blame)) {
            *r->why = why;
            fail_again(r->why, "cannot finish the proof: %s. %s", why.text,
                       why.blame == BLAME_DEVICE
                           ? "The checkpoints are kept; test the device with cllucas -r"
                           : PROOF_DISK_ADVICE);
            return STEP_FAILED;
        }
        lower_power(r, r->good.history.proof_power - 1, why.text);
    }
    return file_remove(claim_proof_file(r->claim).text, r->why) ? STEP_DONE : STEP_FAILED;
}

static bool have_same_contents(const char *a, const char *b) {
    auto_bytes first = {0}, second = {0};
    failure ignored; /* then both are kept */
    return file_read(a, SIZE_MAX / 2, &first, &ignored) &&
           file_read(b, first.size, &second, &ignored) && first.size == second.size &&
           memcmp(first.data, second.data, first.size) == 0;
}

/* Another proof may have the name already, such as that of a cofactor. Those of 2^p + 1 lie
 * where AutoPrimeNet does not look. */
bool proof_publish(const claim *c, const json_t *notes, failure *why) {
    const path built = claim_proof_file(c);
    const int power = (int)json_number_in(notes, "proof_power");
    if (!power || file_is_missing(built.text)) return true;
    const modulus m = c->modulus;
    const char *folder = m.is_plus_one ? PROOF_FOLDER "/plus-one" : PROOF_FOLDER;
    const label stem =
        label_of("%s/%s-%d", folder, (is_fermat(m) ? modulus_name(m) : modulus_key(m)).text, power);
    path published = path_of("%s.proof", stem.text);
    for (unsigned n = 2;
         file_exists(published.text) && !have_same_contents(built.text, published.text); n++)
        published = path_of("%s-%u.proof", stem.text, n);
    return folder_create(folder, why) && file_move(built.text, published.text, why);
}
