#include "mersenne/sequence.h"

#include "engine/modulus.h"

#include <inttypes.h>

void verdict_quote(verdict *v, const mpz_t residue) {
    AUTO_INTEGER(low);
    v->res64 = residue_low_bits(residue);
    mpz_fdiv_r_2exp(low, residue, 2048);
    gmp_snprintf(v->res2048, sizeof v->res2048, "%0512ZX", low);
}

label verdict_text(const verdict *v) {
    return v->is_prime ? label_of("P") : label_of("C, 0x%016" PRIx64, v->res64);
}
