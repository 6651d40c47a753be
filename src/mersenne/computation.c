#include "mersenne/computation.h"

#include "base/stop.h"

static bool is_sound(const computation *s) { return !s->stopped && s->report.cause == ENGINE_FINE; }

void computation_begin(computation *s, const char *activity, double total) {
    s->activity = activity;
    s->done = 0;
    s->total = total;
}

bool computation_step(computation *s, double amount) {
    s->done += amount;
    s->stopped = stop_requested() || (s->is_called_away && s->is_called_away(s->context));
    if (s->show && s->activity) s->show(s->context, s->activity, SMALLER(1, s->done / s->total));
    return is_sound(s);
}

bool computation_advance(computation *s, cursor *c, uint32_t count) {
    while (count > 0 && is_sound(s)) {
        const uint32_t stretch = SMALLER(count, cursor_stretch(c));
        cursor_advance(c, stretch);
        count -= stretch;
        computation_step(s, stretch);
    }
    return is_sound(s);
}

bool computation_square(computation *s, unsigned reg, uint32_t count) {
    while (count > 0 && is_sound(s)) {
        const uint32_t stretch = SMALLER(count, stretch_of(s->engine->squaring_seconds));
        s->engine->ops->square(s->engine, reg, stretch);
        count -= stretch;
        computation_step(s, stretch);
    }
    return is_sound(s);
}

bool computation_collect(computation *s, const cursor *c, test_state *state) {
    if (!is_sound(s)) return false;
    cursor_snapshot(c, false);
    const reading found = cursor_collect(c, false, state);
    s->report = found.report;
    return is_sound(s) && !found.is_disputed;
}

bool computation_fetch(computation *s, unsigned reg, mpz_t value) {
    if (is_sound(s)) s->report = engine_fetch(s->engine, reg, value);
    return is_sound(s);
}

computation_outcome computation_end(const computation *s, bool passed) {
    if (s->report.cause != ENGINE_FINE) return COMPUTATION_FAULT;
    if (s->stopped) return COMPUTATION_STOPPED;
    return passed ? COMPUTATION_PASSED : COMPUTATION_FAILED;
}
