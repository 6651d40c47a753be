#include "engine/engine.h"

#include <strings.h>

static const char *const KIND_NAMES[ENGINE_KINDS] = {"auto", "fft", "ntt", "gmp"};

const char *engine_kind_name(engine_kind kind) { return KIND_NAMES[kind]; }

bool engine_kind_parse(const char *name, engine_kind *kind, failure *why) {
    for (*kind = 0; *kind < ENGINE_KINDS; ++*kind) {
        if (strcasecmp(name, KIND_NAMES[*kind]) == 0) return true;
    }
    return fail_input(why, "there is no engine '%.40s'; use fft, ntt or gmp", name);
}

void engine_close(engine *e) {
    if (e) e->ops->close(e);
}

engine_report engine_fetch(engine *e, unsigned reg, mpz_t value) {
    e->ops->snapshot(e, 0, reg);
    return e->ops->collect(e, 0, value);
}

bool engine_report_check(const engine *e, engine_report report, failure *why) {
    switch (report.cause) {
    case ENGINE_FINE: return true;
    case ENGINE_ROUNDOFF:
        return fail_device(why, "round-off %.4f is above %.1f", report.roundoff,
                           ENGINE_ROUNDOFF_LIMIT);
    case ENGINE_OVERFLOW: return fail_device(why, "a carry overflowed");
    case ENGINE_INVALID_DATA: return fail_device(why, "the data turned to NaN");
    case ENGINE_BAD_TRANSFER:
        return fail_device(why, "a transfer to or from the device was corrupt");
    case ENGINE_WRONG_SUM: return fail_device(why, "the exact check failed");
    case ENGINE_WAIT_EXPIRED: return fail(why, "a work group waited too long for another");
    case ENGINE_LOST: break;
    }
    return fail_device(why, "the device failed: %s", e->why.text);
}
