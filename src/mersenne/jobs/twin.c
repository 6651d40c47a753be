#include "mersenne/jobs/twin.h"

#include "base/host.h"
#include "mersenne/cursor.h"
#include "mersenne/jobs/ll.h"

enum { TWIN = 1 };

/* Shifts that differ go on differing, since each step doubles both modulo a prime. */
static void load(cursor *c, const test_state *state) {
    const uint32_t p = state->exponent;
    register_load(c, VALUE, state->residues[VALUE], state->shift);
    register_load(c, TWIN, state->residues[VALUE],
                  (uint32_t)((state->shift + 1 + host_random() % (p - 1)) % p));
}

static reading collect(const cursor *c, bool is_whole, test_state *state) {
    (void)is_whole;
    mpz_t other;
    mpz_init(other);
    const engine_report first = register_collect(c, VALUE, state->residues[VALUE]);
    const engine_report second = register_collect(c, TWIN, other);
    const bool differ = mpz_cmp(state->residues[VALUE], other) != 0;
    mpz_clear(other);
    return (reading){worse_report(first, second), differ};
}

static reading low_bits(const cursor *c, uint64_t *res64, bool *known) {
    uint64_t other = 0;
    bool other_is_known = false;
    const engine_report first = register_low_bits(c, VALUE, res64, known);
    const engine_report second = register_low_bits(c, TWIN, &other, &other_is_known);
    *known = *known && other_is_known;
    return (reading){worse_report(first, second), *known && *res64 != other};
}

const job_kind *twin_ll_job(void) {
    static job_kind twin;
    if (twin.name) return &twin;
    twin = LL_JOB;
    twin.registers = twin.watched_registers = twin.engine_registers = 2;
    twin.load = load;
    twin.collect = collect;
    twin.low_bits = low_bits;
    return &twin;
}
