#include "mersenne/stint.h"

#include "base/memory.h"
#include "base/stop.h"

static bool is_sound(const stint *s) { return !s->stopped && s->report.cause == ENGINE_FINE; }

void stint_begin(stint *s, const char *activity, double total) {
    s->activity = activity;
    s->done = 0;
    s->total = total;
}

bool stint_step(stint *s, double amount) {
    s->done += amount;
    s->stopped = stop_requested();
    if (s->show && s->activity) s->show(s->context, s->activity, SMALLER(1, s->done / s->total));
    return is_sound(s);
}

bool stint_advance(stint *s, cursor *c, uint32_t count) {
    while (count > 0 && is_sound(s)) {
        const uint32_t turn = SMALLER(count, cursor_turn(c));
        cursor_advance(c, turn);
        count -= turn;
        stint_step(s, turn);
    }
    return is_sound(s);
}

bool stint_square(stint *s, unsigned reg, uint32_t count) {
    return stint_advance(s, &(cursor){.engine = s->engine, .reg = reg, .kind = TEST_PRP}, count);
}

bool stint_collect(stint *s, const cursor *c, bool with_product, test_state *state) {
    if (!is_sound(s)) return false;
    cursor_snapshot(c, with_product);
    s->report = cursor_collect(c, with_product, state);
    return is_sound(s);
}

bool stint_fetch(stint *s, unsigned reg, mpz_t value) {
    if (is_sound(s)) s->report = engine_fetch(s->engine, reg, value);
    return is_sound(s);
}

stint_outcome stint_end(const stint *s, bool passed) {
    if (s->report.cause != ENGINE_FINE) return STINT_FAULT;
    if (s->stopped) return STINT_STOPPED;
    return passed ? STINT_PASSED : STINT_FAILED;
}
