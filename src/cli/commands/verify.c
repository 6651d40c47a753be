#include "cli/commands.h"

#include "base/log.h"
#include "cli/display.h"
#include "engine/setup/setup.h"
#include "jobs/prp/prp.h"
#include "mersenne/factors.h"
#include "mersenne/proof/proof.h"

#include <inttypes.h>

/* The verdict rests on base 3, whose division by 9 is simple. */
static bool show_claim(const proof_file *file, const char *name, failure *why) {
    AUTO_INTEGER(last);
    const bool read = proof_file_read(file, 0, last, why);
    if (read && file->base == 3) {
        const char *factors = file->factors[0] ? file->factors : NULL;
        const verdict v = prp_verdict(file->modulus, last, factors);
        log_output("%s: verified; %s%s is %s, res64 %016" PRIx64, name,
                   factors ? "the cofactor of " : "", modulus_name(file->modulus).text,
                   v.is_prime ? "a probable prime" : "composite", v.res64);
    } else if (read) {
        log_output("%s: verified, for %s to base %u", name, modulus_name(file->modulus).text,
                   file->base);
    }
    return read;
}

bool command_verify(invocation *run, failure *why) {
    const char *name = run->chosen.verify;
    proof_file file;
    engine_request request;
    if (!proof_file_open(&file, invocation_file(run, name).text, why))
        return fail(why, "%s is refused as a proof: %s", name, why->text);
    const char *factors = run->chosen.factors;
    if (factors && !factors_check(factors, file.modulus, why)) return false;
    if (factors && snprintf(file.factors, sizeof file.factors, "%s", factors) >= MAX_PROOF_HEADER)
        return fail_input(why, "the known factors are longer than %d bytes", MAX_PROOF_HEADER - 1);
    if (!invocation_engine(run, &request, why)) return false;
    request.problem.modulus = file.modulus;
    engine *e = engine_open(&request, why);
    if (!e) return false;

    computation s = {.engine = e, .show = display_activity};
    const computation_outcome outcome = proof_verify(&s, &file, why);
    if (outcome == COMPUTATION_FAULT) engine_report_check(e, s.report, why);
    engine_close(e);
    log_live_line("");
    switch (outcome) {
    case COMPUTATION_PASSED: return show_claim(&file, name, why);
    case COMPUTATION_FAILED: return fail(why, "%s is not a valid proof: %s", name, why->text);
    case COMPUTATION_STOPPED: return fail(why, "stopped on request, so %s is not verified", name);
    case COMPUTATION_FAULT: break;
    }
    return fail(why, "%s, so nothing is known of %s; try again, or run cllucas -r", why->text,
                name);
}
