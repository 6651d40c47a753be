#include "cli/known.h"

#include "base/clock.h"
#include "base/host.h"
#include "mersenne/cursor.h"

#include <inttypes.h>

const known_residue KNOWN_RESIDUES[] = {
    {&LL_SEQUENCE, 86243, 10000, 0x23992ccd735a03d9, "exact"},
    {&LL_SEQUENCE, 6972593, 10000, 0x88f1d2640adb89e1, "PRPLL"},
    {&LL_SEQUENCE, 136279841, 10000, 0xaab33773defbeb29, "PRPLL"},
    {&LL_SEQUENCE, 82589933, 10000, 0x5a051ecc287f4883, "PRPLL"},
    {&LL_SEQUENCE, 1398269, 1000, 0xe634ed58382266b5, "exact"},
    {&PRP_SEQUENCE, 859433, 20000, 0xa4f59592661e3ddb, "exact"},
    {&LL_SEQUENCE, 20996011, 10000, 0x5fc58920a821da11, "PRPLL"},
    {&LL_SEQUENCE, 57885161, 10000, 0x76c27556683cd84d, "PRPLL"},
    {&LL_SEQUENCE, 216091, 10000, 0x30247786758b8792, "exact"},
    {&LL_SEQUENCE, 43112609, 10000, 0xe86891ebf6cd70c4, "clLucas"},
    {&LL_SEQUENCE, 3021377, 10000, 0x6387a70a85d46baf, "exact"},
    {&LL_SEQUENCE, 77232917, 10000, 0x9b79e0a1174e0175, "PRPLL"},
    {&LL_SEQUENCE, 1257787, 10000, 0x3f45bf9bea7213ea, "exact"},
    {&LL_SEQUENCE, 332192831, 10000, 0x7e591d0cbd938d73, "PRPLL"},
};

const size_t KNOWN_RESIDUE_COUNT = COUNT_OF(KNOWN_RESIDUES);

bool run_first_iterations(engine *e, known_residue row, test_state *state, measurement *m,
                          failure *why) {
    if (!sequence_start(state, row.sequence, e->modulus, NULL, why)) return false;
    state->shift = (uint32_t)(host_random() % e->modulus.exponent);
    cursor c = cursor_load(e, 0, state);
    const double start = clock_seconds();
    cursor_advance(&c, row.iteration);
    const engine_report report = e->ops->wait(e);
    *m = (measurement){row.iteration, (clock_seconds() - start) / row.iteration, report.roundoff};
    cursor_snapshot(&c, false);
    return engine_report_check(e, report, why) &&
           engine_report_check(e, cursor_collect(&c, false, state).report, why);
}

bool check_known(known_residue row, const test_state *state, failure *why) {
    const uint64_t res64 = residue_low_bits(state->residues[VALUE]);
    return res64 == row.res64 ||
           fail(why, "residue %016" PRIx64 " should be %016" PRIx64, res64, row.res64);
}
