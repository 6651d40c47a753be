#include "mersenne/jobs/cert.h"

#include "base/digest.h"
#include "engine/residue.h"
#include "mersenne/gerbicz.h"
#include "mersenne/run/runner.h"

#include <inttypes.h>
#include <stdlib.h>

static path input_file(uint32_t exponent) { return path_of("M%" PRIu32 ".cert", exponent); }

static bool start(test_state *state, const job_input *input, failure *why) {
    const path name = input_file(input->exponent);
    const size_t size = residue_size(input->exponent);
    mpz_ptr value = state->residues[VALUE];
    bytes file;
    if (!file_read(name.text, size, &file, why)) return fail_job(why, "%s", why->text);
    const bool valid = file.size == size && residue_from_bytes(value, file.data, input->exponent) &&
                       mpz_sgn(value);
    free(file.data);
    gerbicz_start(state, input->squarings);
    return valid || fail_job(why, "%s is not a non-zero residue of %zu bytes; download it again",
                             name.text, size);
}

/* The server reads the digest as a little-endian number. */
static label certificate_hash(const mpz_t value, uint32_t exponent) {
    const bytes data = residue_to_bytes(value, exponent);
    uint8_t digest[SHA3_BYTES], reversed[SHA3_BYTES];
    digest_sha3(&(bytes_view){data.data, data.size}, 1, digest);
    free(data.data);
    for (size_t i = 0; i < sizeof digest; i++) reversed[i] = digest[sizeof digest - 1 - i];
    return hex_text(reversed, sizeof reversed);
}

static step conclude(runner *r, verdict *v) {
    v->hash = certificate_hash(r->good.residues[VALUE], r->good.exponent);
    return STEP_DONE;
}

static void put_answer(json_t *result, const job_input *input, const verdict *v) {
    json_put(result, "exponent", json_integer(input->exponent));
    json_put_text(result, "worktype", CERT_JOB.worktype);
    json_put_text(result, "sha3-hash", v->hash.text);
    json_put(result, "squarings", json_integer(input->squarings));
}

static label announce(const job_input *input, const verdict *v) {
    (void)input;
    return label_of(" Cert, %s", v->hash.text);
}

const job_kind CERT_JOB = {
    .name = "Cert",
    .start = start,
    .input_file = input_file,
    .is_urgent = true,
    GERBICZ_MEMBERS,
    .file_prefix = "cert",
    .stored_number = 2,
    .conclude = conclude,
    .worktype = "Cert",
    .put_answer = put_answer,
    .announce = announce,
};
