#include "cli/known.h"

#include "base/clock.h"
#include "base/host.h"
#include "mersenne/cursor.h"

#include <inttypes.h>

const known_residue KNOWN_RESIDUES[] = {
    {&LL_SEQUENCE, {86243, false}, 10000, 0x23992ccd735a03d9, "exact"},
    {&LL_SEQUENCE, {6972593, false}, 10000, 0x88f1d2640adb89e1, "PRPLL"},
    {&LL_SEQUENCE, {136279841, false}, 10000, 0xaab33773defbeb29, "PRPLL"},
    {&LL_SEQUENCE, {82589933, false}, 10000, 0x5a051ecc287f4883, "PRPLL"},
    {&LL_SEQUENCE, {1398269, false}, 1000, 0xe634ed58382266b5, "exact"},
    {&PRP_SEQUENCE, {859433, false}, 20000, 0xa4f59592661e3ddb, "exact"},
    {&PRP_SEQUENCE, {1 << 20, true}, 10000, 0x352cb92daba82a8b, "Mlucas"},
    {&LL_SEQUENCE, {20996011, false}, 10000, 0x5fc58920a821da11, "PRPLL"},
    {&LL_SEQUENCE, {57885161, false}, 10000, 0x76c27556683cd84d, "PRPLL"},
    {&LL_SEQUENCE, {216091, false}, 10000, 0x30247786758b8792, "exact"},
    {&LL_SEQUENCE, {43112609, false}, 10000, 0xe86891ebf6cd70c4, "clLucas"},
    {&LL_SEQUENCE, {3021377, false}, 10000, 0x6387a70a85d46baf, "exact"},
    {&LL_SEQUENCE, {77232917, false}, 10000, 0x9b79e0a1174e0175, "PRPLL"},
    {&LL_SEQUENCE, {1257787, false}, 10000, 0x3f45bf9bea7213ea, "exact"},
    {&LL_SEQUENCE, {332192831, false}, 10000, 0x7e591d0cbd938d73, "PRPLL"},
    {&PRP_SEQUENCE, {1 << 22, true}, 10000, 0x4380a384a80c079e, "Mlucas"},
    {&PRP_SEQUENCE, {1 << 24, true}, 10000, 0x84fee61771f20003, "Mlucas"},
    {&PRP_SEQUENCE, {1 << 26, true}, 10000, 0x0c054d0376bd8e9e, "Mlucas"},
    {&PRP_SEQUENCE, {1 << 28, true}, 10000, 0x0f38d26b35c6794c, "Mlucas"},
    {&PRP_SEQUENCE, {1 << 30, true}, 10000, 0x3a70d98da3ed809a, "Mlucas"},
};

const size_t KNOWN_RESIDUE_COUNT = COUNT_OF(KNOWN_RESIDUES);

bool run_first_iterations(engine *e, known_residue row, test_state *state, measurement *m,
                          failure *why) {
    if (!sequence_start(state, row.sequence, e->modulus, NULL, why)) return false;
    state->shift = shift_from_seed(host_random(), e->modulus);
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
