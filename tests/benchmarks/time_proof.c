/* Times the building and verifying of a proof, without the weeks that real points would take.
 *
 *     time_proof P points     writes random points of full size into the current folder
 *     time_proof P            builds the proof from them, and verifies it
 *
 * Such a proof is false, but the verifier finds that out only at its very last step. */
#include "base/clock.h"
#include "base/log.h"
#include "engine/modulus.h"
#include "engine/setup/setup.h"
#include "mersenne/exponent.h"
#include "mersenne/proof/proof.h"
#include "mersenne/proof_spans.h"

#include <stdlib.h>
#include <sys/resource.h>

static bool write_points(const point_store *points, uint32_t power, mpz_t value, failure *why) {
    if (!folder_create(points->folder.text, why)) return false;
    for (uint32_t index = 1; index < 1u << power; index++) {
        residue_shift(value, value, index, points->modulus);
        if (!point_write(points, proof_point(points->modulus.exponent, power, index), value, why))
            return false;
    }
    return true;
}

static bool time_proof(const point_store *points, uint32_t power, mpz_t last, failure *why) {
    const uint32_t p = points->modulus.exponent;
    const engine_request request = {.problem = {.modulus = points->modulus, .skips_check = true}};
    computation s = {.engine = engine_open(&request, why)};
    if (!s.engine) return false;
    static bytes residues[MAX_PROOF_POWER + 1];
    proof_file file;
    const double start = clock_seconds();
    if (proof_build(&s, points, power, last, residues, why) != COMPUTATION_PASSED ||
        !proof_file_write("synthetic.proof", NULL, mersenne_number(p), power, NULL, residues,
                          &(label){""}, why) ||
        !proof_file_open(&file, "synthetic.proof", why))
        return false;
    const double built = clock_seconds();
    if (proof_verify(&s, &file, why) != COMPUTATION_FAILED)
        return fail(why, "the verifier did not finish");

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    log_output(
        "power %u: built in %.1f s, verified in %.1f s, %.2f%% of the test; peak memory %ld MB",
        power, built - start, clock_seconds() - built,
        100 * (clock_seconds() - start) / (p * s.engine->squaring_seconds), usage.ru_maxrss / 1000);
    engine_close(s.engine);
    return true;
}

int main(int argc, char **argv) {
    failure why;
    uint32_t p = 0;
    mpz_t value;
    mpz_init(value);
    bool done = exponent_parse(argc > 1 ? argv[1] : "", &p, &why);
    if (done) {
        const point_store points = points_in(NULL, mersenne_number(p));
        residue_random(value, mersenne_number(p), 1);
        done = (argc > 2 ? write_points : time_proof)(&points, proof_usual_power(p), value, &why);
    }
    if (!done) log_note("%s", why.text);
    mpz_clear(value);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
